/*
 * Any bytes as a request to the server of `view`, which has the demo open: a line for the method,
 * one for the path, and then "NAME:VALUE" for a header or "NAME=VALUE" for a parameter. A path that
 * begins with "@" gets the token.
 */
#include <stdio.h>

#include "base/cleanup.h"
#include "tests/fuzz/harness.h"
#include "view/site.h"

static struct site *open_site(void)
{
	static const struct given_options no_filters;
	static struct viewer viewer;
	static struct site site;
	struct error err;
	char path[4096];

	if (site.viewer)
		return &site;
	snprintf(path, sizeof(path), "%s/demo.tar.zst", getenv("FUZZ_ROOT"));
	require(viewer_init(&viewer, &(struct viewer_options){ path, NULL, &no_filters }, &err) &&
		viewer_start(&viewer, &err) && site_init(&site, &viewer, &err));
	job_wait(&viewer.indexing);
	return &site;
}

static void add_line(struct visit *visit, char *line)
{
	char *mark = strpbrk(line, ":=");
	struct given_options *list = mark && *mark == ':' ? &visit->headers : &visit->parameters;

	if (mark)
		*mark++ = '\0';
	require(vector_push(list, (struct given_option){ line, mark }));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *input = strndup((const char *)data, size);
	AUTO(text_deinit) struct text path = { 0 };
	struct site *site = open_site();
	char *rest = input;
	struct visit visit = { strsep(&rest, "\n"), .socket = -1 };
	const char *asked = rest ? strsep(&rest, "\n") : "";
	bool has_token = asked[0] == '@';

	text_printf(&path, "/%s%s", has_token ? site->token : "", asked + has_token);
	visit.path = text_string(&path);
	while (rest)
		add_line(&visit, strsep(&rest, "\n"));

	struct reply reply = site_answer(site, &visit);

	require(has_token || reply.status == 403 || reply.status == 405);
	require(strcmp(reply.type, "application/json") != 0 || is_json(text_bytes(&reply.body)));
	text_deinit(&reply.body);
	vector_deinit(&visit.headers);
	vector_deinit(&visit.parameters);
	return 0;
}
