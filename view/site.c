#include "view/site.h"

#include <stdio.h>
#include <strings.h>
#include <sys/random.h>

#include "view/files.h"
#include "view/peer.h"
#include "view/requests/table.h"

enum { MOST_PARAMETERS = 64 };

static bool make_token(char *token, struct error *err)
{
	uint8_t bytes[TOKEN_LENGTH / 2];

	if (getentropy(bytes, sizeof(bytes)) != 0)
		return error_errno(err, "cannot make a random token");
	for (size_t i = 0; i < sizeof(bytes); i++)
		snprintf(token + 2 * i, 3, "%02x", bytes[i]);
	return true;
}

bool site_init(struct site *site, struct viewer *viewer, struct error *err)
{
	*site = (struct site){ viewer };
	return make_token(site->token, err) && make_token(site->ticket, err);
}

/* What follows "/TOKEN", or NULL. The time that this takes says nothing of the token. */
static const char *after_token(const char *path, const char *token)
{
	int difference = 0;

	if (path[0] != '/' || strcspn(++path, "/") != TOKEN_LENGTH)
		return NULL;
	for (size_t i = 0; i < TOKEN_LENGTH; i++)
		difference |= path[i] ^ token[i];
	return difference ? NULL : path + TOKEN_LENGTH;
}

/* The value of a header, or NULL. One that is given twice is "", which passes no check. */
static const char *header_of(const struct visit *visit, const char *name)
{
	const char *value = NULL;

	vector_for_each(header, &visit->headers)
		if (strcasecmp(header->name, name) == 0)
			value = value || !header->value ? "" : header->value;
	return value;
}

/* Any other name could be one that a foreign site has pointed here. A tunnel has its own port. */
static bool is_local_host(const char *host)
{
	static const char *const names[] = { "127.0.0.1", "localhost", "[::1]" };

	for (size_t i = 0; host && i < ARRAY_SIZE(names); i++) {
		if (strncasecmp(host, names[i], strlen(names[i])) != 0)
			continue;

		const char *port = host + strlen(names[i]);

		return !*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]);
	}
	return false;
}

static bool is_from_here(const struct visit *visit)
{
	const char *host = header_of(visit, "Host"), *origin = header_of(visit, "Origin");

	return is_local_host(host) && (!origin || (strncmp(origin, "http://", 7) == 0 &&
						   strcasecmp(origin + 7, host) == 0));
}

static struct reply reply_with(unsigned status, const char *type, const char *text)
{
	struct reply reply = { status, type };

	text_add(&reply.body, text);
	return reply;
}

static struct reply refuse(unsigned status, const char *why)
{
	return reply_with(status, "text/plain; charset=utf-8", why);
}

static struct reply lead_to_page(const struct site *site)
{
	struct reply reply = { 303, "text/plain" };

	snprintf(reply.location, sizeof(reply.location), "/%s/", site->token);
	return reply;
}

static const struct request_row {
	const char *name;
	request_answerer *answer;
	enum urgency urgency;
} request_rows[] = {
#define ROW(name, urgency) { #name, answer_##name, urgency },
	REQUESTS(ROW)
#undef ROW
};

static struct reply run_request(struct site *site, const struct visit *visit,
				const struct request_row *row)
{
	struct request request = { .viewer = site->viewer,
				   .parameters = visit->parameters,
				   .answer = row->answer,
				   .job = { .urgency = row->urgency, .socket = visit->socket } };
	struct reply reply = { 200, "application/json" };

	/* That there is no data, or that none is wanted any more, is itself an answer. */
	if (!request_run(&request, &reply.body) && request.error.code != ERROR_NO_DATA &&
	    request.error.code != ERROR_CANCELLED)
		reply.status = request.error.code == ERROR_ARGUMENT ? 400 : 500;
	return reply;
}

static struct reply find_reply(struct site *site, const struct visit *visit, const char *name)
{
	if (strncmp(name, "api/", 4) == 0)
		for (size_t i = 0; i < ARRAY_SIZE(request_rows); i++)
			if (strcmp(name + 4, request_rows[i].name) == 0)
				return run_request(site, visit, &request_rows[i]);

	struct page_file file = page_file_find(*name ? name : "view/page/index.html");

	return file.text ? reply_with(200, file.type, file.text)
			 : refuse(404, "There is no such page.\n");
}

struct reply site_answer(struct site *site, const struct visit *visit)
{
	const char *rest = after_token(visit->path, site->token);

	if (!is_from_here(visit))
		return refuse(403,
			      "ptdecode answers only its own page, at 127.0.0.1 or localhost.\n");
	if (strcmp(visit->method, "GET") != 0)
		return refuse(405, "ptdecode answers only GET.\n");
	if (after_token(visit->path, site->ticket) && peer_is_this_user(visit->socket) &&
	    !atomic_exchange(&site->is_ticket_used, true))
		return lead_to_page(site);
	if (!rest)
		return refuse(403, "Open the whole address that 'ptdecode view' has printed. "
				   "It is another one for each run.\n");
	if (visit->parameters.count > MOST_PARAMETERS)
		return refuse(400, "There are too many parameters.\n");
	return *rest ? find_reply(site, visit, rest + 1) : lead_to_page(site);
}
