/* ptdecode view: the recording in a browser. */
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#include "base/cleanup.h"
#include "cmd/handed.h"
#include "cmd/output/message.h"
#include "view/server.h"

struct view_settings {
	const char *source_folder;
	struct handed_options handed;
	uint16_t port;
	bool no_open;
};

static bool is_set(const char *variable)
{
	const char *value = getenv(variable);

	return value && *value;
}

/* Without a display, xdg-open would start a text browser in the terminal. */
static const char *find_browser(void)
{
	return is_set("BROWSER")				? getenv("BROWSER")
	       : is_set("DISPLAY") || is_set("WAYLAND_DISPLAY") ? "xdg-open"
								: NULL;
}

/* It gets a session of its own, so that Ctrl-C leaves it open. */
static bool open_browser(const char *browser, char *address)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none;
	pid_t child;

	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&actions);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);

	int failure = posix_spawnp(&child, browser, &actions, &attributes,
				   (char *[]){ (char *)browser, address, NULL }, environ);

	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return !failure;
}

/* A SIGCHLD is from the browser. */
static void wait_for_end(const sigset_t *signals, const struct output *out)
{
	int number, status;

	while (sigwait(signals, &number) == 0 && number == SIGCHLD)
		if (waitpid(-1, &status, WNOHANG) > 0 && status && !out->quiet)
			message_print("the browser has failed; open that address in one yourself");
}

static bool serve(const struct view_settings *settings, struct server *server, struct output *out,
		  struct error *err)
{
	const char *browser = settings->no_open ? NULL : find_browser();
	sigset_t signals, before;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGCHLD);
	pthread_sigmask(SIG_BLOCK, &signals, &before);
	if (!server_start(server, err))
		return false;
	out->may_page = false;
	text_printf(&out->text, "%s\n", server_address(server).text);
	if (!writer_flush(&out->writer))
		return true;

	struct server_address ticket = server_ticket(server);
	bool is_opened = browser && open_browser(browser, ticket.text);

	if (!out->quiet)
		message_print("%s; Ctrl-C ends the server",
			      is_opened ? "opening a browser" : "open that address in a browser");
	wait_for_end(&signals, out);
	/* So a second Ctrl-C ends the program at once. */
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return true;
}

static enum exit_status run_view(const void *values, struct output *out, struct error *err)
{
	const struct view_settings *settings = values;
	AUTO_FREE struct ptd_option *opening = handed_opening(&settings->handed);
	struct viewer_options options = { handed_path(&settings->handed), opening,
					  &settings->handed.asking };

	if (out->path) {
		error_format(err, ERROR_ARGUMENT, "view writes no file; 'ptdecode export' does");
		return STATUS_USAGE;
	}
	if (!opening)
		return status_of(error_no_memory(err));

	struct server *server = server_create(&options, settings->port, err);
	bool ok = server && serve(settings, server, out, err);

	server_destroy(server);
	return !ok && err->code == ERROR_ARGUMENT ? STATUS_USAGE : status_of(ok);
}

static bool set_port(void *field, const char *value, struct error *err)
{
	uint64_t port;

	if (!option_set_number(&port, value, err) || port > UINT16_MAX)
		return error_set(err, ERROR_ARGUMENT, "'%s' is not a port, from 0 to 65535", value);
	*(uint16_t *)field = (uint16_t)port;
	return true;
}

#define SETTING(field) offsetof(struct view_settings, field)

static const struct option_row view_rows[] = {
	{ "port", 0, "N", set_port, SETTING(port), "listen on this port (default: a free one)" },
	{ "no-open", 0, NULL, option_set_true, SETTING(no_open), "do not open a browser" },
	{ 0 },
};

static const struct option_group view_group = { "Options", view_rows };

static const struct option_row source_rows[] = {
	{ "source-dir", 0, "DIR", option_set_folder, 0, "look for source files under DIR" },
	{ 0 },
};

static const struct option_group source_group = { "Options", source_rows };

const struct command view_command = {
	.name = "view",
	.summary = "explore a recording in a browser",
	.operands = "[FILE]",
	.examples = "  ptdecode view\n"
		    "  ptdecode view --comms nginx --symfs rootfs/ server.data\n"
		    "  ptdecode view --no-open --port 8400\n",
	.only_describes = true,
	.settings_size = sizeof(struct view_settings),
	.options = {
		HANDED_OPTIONS(struct view_settings),
		{ &view_group, 0 },
		HANDED_ON(&source_group, struct view_settings, source_folder, handed.asking),
	},
	.run = run_view,
};
