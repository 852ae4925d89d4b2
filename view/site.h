/* What is answered to a request, and which are refused. It knows nothing of libmicrohttpd. */
#pragma once

#include "view/viewer.h"

enum { TOKEN_LENGTH = 32 };

struct site {
	struct viewer *viewer;
	char token[TOKEN_LENGTH + 1];
	/*
	 * A second token, for the browser's command line, which all users can read. It leads to the
	 * first, but only once, and only on a connection that this user has made.
	 */
	char ticket[TOKEN_LENGTH + 1];
	atomic_bool is_ticket_used;
};

/* A request, with its escapes undone. */
struct visit {
	const char *method, *path;
	struct given_options headers, parameters;
	int socket; /* or -1 */
};

struct reply {
	unsigned status;
	const char *type;
	struct text body;
	char location[TOKEN_LENGTH + 3]; /* of a redirection, or "" */
};

bool site_init(struct site *site, struct viewer *viewer, struct error *err);
/* Any thread may call this. The body is the caller's to free. */
struct reply site_answer(struct site *site, const struct visit *visit);
