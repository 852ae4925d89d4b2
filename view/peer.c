#include "view/peer.h"

#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool peer_is_this_user(int socket)
{
	struct sockaddr_in ours = { 0 }, theirs = { 0 };
	socklen_t size = sizeof(ours);
	char established[64], line[256], user[16];
	bool is_ours = false;

	if (getsockname(socket, (struct sockaddr *)&ours, &size) != 0 ||
	    getpeername(socket, (struct sockaddr *)&theirs, &size) != 0)
		return false;
	/* In some other states, the table gives every socket to root. */
	snprintf(established, sizeof(established), ": %08X:%04X %08X:%04X 01 ",
		 theirs.sin_addr.s_addr, ntohs(theirs.sin_port), ours.sin_addr.s_addr,
		 ntohs(ours.sin_port));

	FILE *table = fopen("/proc/net/tcp", "re");

	if (!table)
		return false;
	while (fgets(line, sizeof(line), table)) {
		const char *found = strstr(line, established);

		if (found && sscanf(found + strlen(established), "%*s %*s %*s %15s", user) == 1)
			is_ours = strtoul(user, NULL, 10) == geteuid();
	}
	fclose(table);
	return is_ours;
}
