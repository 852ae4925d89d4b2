#include "view/server.h"

#include <netinet/in.h>
#include <stdio.h>

#include "base/cleanup.h"
#include "view/microhttpd.h"
#include "view/site.h"

enum {
	MOST_CONNECTIONS = 64,
	MOST_REQUEST_BYTES = 128 << 10, /* enough to list 10,000 threads */
	IDLE_SECONDS = 30,
};

struct server {
	struct microhttpd http;
	struct MHD_Daemon *daemon;
	int listener; /* until the daemon has it */
	uint16_t port;
	struct viewer viewer;
	struct site site;
};

static const char *const safety_headers[][2] = {
	{ "Content-Security-Policy",
	  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
	  "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
	  "require-trusted-types-for 'script'; trusted-types 'none'" },
	{ "Referrer-Policy", "no-referrer" },
	{ "Cache-Control", "no-store" },
	{ "X-Content-Type-Options", "nosniff" },
	{ "Cross-Origin-Opener-Policy", "same-origin" },
	{ "Cross-Origin-Resource-Policy", "same-origin" },
};

/* Takes the body. */
static enum MHD_Result send_reply(const struct microhttpd *http, struct MHD_Connection *connection,
				  struct reply *reply)
{
	struct MHD_Response *response =
		reply->body.failed
			? NULL
			: http->create_response_from_buffer(reply->body.length, reply->body.data,
							    MHD_RESPMEM_MUST_FREE);

	if (!response) {
		text_deinit(&reply->body);
		return MHD_NO;
	}

	bool ok = http->add_response_header(response, "Content-Type", reply->type) &&
		  (!reply->location[0] ||
		   http->add_response_header(response, "Location", reply->location));

	for (size_t i = 0; i < ARRAY_SIZE(safety_headers); i++)
		ok = ok && http->add_response_header(response, safety_headers[i][0],
						     safety_headers[i][1]);
	ok = ok && http->queue_response(connection, reply->status, response);
	http->destroy_response(response);
	return ok ? MHD_YES : MHD_NO;
}

static enum MHD_Result add_pair(void *context, enum MHD_ValueKind kind, const char *name,
				const char *value)
{
	struct given_options *pairs = context;

	pairs->items[pairs->count++] = (struct given_option){ name, value };
	return MHD_YES;
}

static bool list_pairs(const struct microhttpd *http, struct MHD_Connection *connection,
		       enum MHD_ValueKind kind, struct given_options *pairs)
{
	return vector_reserve(pairs, http->get_connection_values(connection, kind, NULL, NULL)) &&
	       http->get_connection_values(connection, kind, add_pair, pairs) >= 0;
}

static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *path,
			      const char *method, const char *version, const char *upload,
			      size_t *upload_size, void **state)
{
	struct server *server = context;
	const struct microhttpd *http = &server->http;
	struct visit visit = { method, path };
	enum MHD_Result result = MHD_NO;

	/* A reply to the first call closes the connection, and no body is read. */
	if (!*state && strcmp(method, "GET") == 0) {
		*state = server;
		return MHD_YES;
	}
	visit.socket = http->get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)
			       ->connect_fd;
	if (!*upload_size && list_pairs(http, connection, MHD_HEADER_KIND, &visit.headers) &&
	    list_pairs(http, connection, MHD_GET_ARGUMENT_KIND, &visit.parameters)) {
		struct reply reply = site_answer(&server->site, &visit);

		result = send_reply(http, connection, &reply);
	}
	vector_deinit(&visit.headers);
	vector_deinit(&visit.parameters);
	return result;
}

static bool listen_at(struct server *server, uint16_t port, struct error *err)
{
	struct sockaddr_in address = { AF_INET, htons(port), { htonl(INADDR_LOOPBACK) } };
	socklen_t size = sizeof(address);
	int fd = server->listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) != 0 ||
	    bind(fd, (struct sockaddr *)&address, size) != 0 || listen(fd, SOMAXCONN) != 0 ||
	    getsockname(fd, (struct sockaddr *)&address, &size) != 0) {
		error_format_errno(err, "cannot listen on 127.0.0.1:%u", port);
		return port ? error_hint(err, "choose another --port, or leave it out") : false;
	}
	server->port = ntohs(address.sin_port);
	return true;
}

bool server_start(struct server *server, struct error *err)
{
	if (!viewer_start(&server->viewer, err))
		return false;
	server->daemon = server->http.start_daemon(
		MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL,
		NULL, handle, server, MHD_OPTION_LISTEN_SOCKET, server->listener,
		MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)MOST_REQUEST_BYTES,
		MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END);
	if (!server->daemon)
		return error_errno(err, "cannot start the server");
	server->listener = -1;
	return true;
}

struct server *server_create(const struct viewer_options *options, uint16_t port, struct error *err)
{
	struct server *server = calloc(1, sizeof(*server));

	if (!server) {
		error_format_no_memory(err);
		return NULL;
	}
	/* A port that is taken is told before a large recording is read. */
	if (listen_at(server, port, err) && microhttpd_load(&server->http, err) &&
	    site_init(&server->site, &server->viewer, err) &&
	    viewer_init(&server->viewer, options, err))
		return server;
	server_destroy(server);
	return NULL;
}

void server_destroy(struct server *server)
{
	if (!server)
		return;
	if (server->daemon) {
		jobs_close(&server->viewer.jobs);
		server->http.stop_daemon(server->daemon);
	}
	cleanup_close(&server->listener);
	viewer_deinit(&server->viewer);
	free(server);
}

static struct server_address address_with(const struct server *server, const char *token)
{
	struct server_address address;

	snprintf(address.text, sizeof(address.text), "http://127.0.0.1:%u/%s/", server->port,
		 token);
	return address;
}

struct server_address server_address(const struct server *server)
{
	return address_with(server, server->site.token);
}

struct server_address server_ticket(const struct server *server)
{
	return address_with(server, server->site.ticket);
}
