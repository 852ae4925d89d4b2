/* The server of `ptdecode view`: HTTP on 127.0.0.1, with a thread for each connection. */
#pragma once

#include "view/viewer.h"

struct server;

/* Opens the recording and the port. A `port` of 0 is any that is free. */
struct server *server_create(const struct viewer_options *options, uint16_t port,
			     struct error *err);
/* Serves from other threads, which block the signals that this one does. */
bool server_start(struct server *server, struct error *err);
/* Cancels what is under way, and waits for it. Takes NULL. */
void server_destroy(struct server *server);

struct server_address {
	char text[64];
};

struct server_address server_address(const struct server *server);
/* An address that leads there once, for this user alone: others may see it on a command line. */
struct server_address server_ticket(const struct server *server);
