#include "base/file_tree.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/cleanup.h"

static int is_inside(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

/* alphasort() would follow the locale. */
static int compare_names(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

static bool walk_below(const char *folder, const char *name, file_visitor *visit, void *context)
{
	char *path;

	if (asprintf(&path, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name) <
	    0)
		return visit(context, folder, 0, ENOMEM);

	bool goes_on = file_tree_walk(path, false, visit, context);

	free(path);
	return goes_on;
}

bool file_tree_walk(const char *root, bool follows_root, file_visitor *visit, void *context)
{
	AUTO_FREE struct dirent **entries = NULL;
	struct stat status;

	if ((follows_root ? stat : lstat)(root, &status) != 0)
		return visit(context, root, 0, errno);

	bool goes_on = visit(context, root, status.st_mode, 0);

	if (!goes_on || !S_ISDIR(status.st_mode))
		return goes_on;

	int count = scandir(root, &entries, is_inside, compare_names);

	if (count < 0)
		return visit(context, root, 0, errno);
	for (int i = 0; i < count; i++) {
		goes_on = goes_on && walk_below(root, entries[i]->d_name, visit, context);
		free(entries[i]);
	}
	return goes_on;
}
