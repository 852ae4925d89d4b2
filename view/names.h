/* The end of an answer, which says what the ids in it stand for. */
#pragma once

#include "view/request.h"

void add_names(struct request *request);
