/* Who is at the other end of a connection within this machine. */
#pragma once

#include <stdbool.h>

/* Whether the kernel says that this user owns the other socket. False if it cannot be told. */
bool peer_is_this_user(int socket);
