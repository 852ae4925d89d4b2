/*
 * A server with a thread for each connection, and its client in a process of its own. They talk by
 * TCP on the guest's loopback device. checksum() runs once for each request.
 */
#include <err.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CONNECTIONS = 4, REQUESTS_EACH = 25, REQUEST_SIZE = 512 };

static __attribute__((noipa)) unsigned checksum(const uint8_t *request)
{
	unsigned sum = 0;

	for (int i = 0; i < REQUEST_SIZE; i++)
		sum = sum * 31 + request[i];
	return sum;
}

static void *serve(void *connection)
{
	int fd = *(int *)connection;
	uint8_t request[REQUEST_SIZE];

	pthread_setname_np(pthread_self(), "worker");
	while (recv(fd, request, sizeof(request), MSG_WAITALL) == sizeof(request))
		send(fd, &(unsigned){ checksum(request) }, sizeof(unsigned), 0);
	return NULL;
}

static void run_server(int listener)
{
	pthread_t workers[CONNECTIONS];
	int fds[CONNECTIONS];

	for (int i = 0; i < CONNECTIONS; i++) {
		fds[i] = accept(listener, NULL, NULL);
		pthread_create(&workers[i], NULL, serve, &fds[i]);
	}
	for (int i = 0; i < CONNECTIONS; i++)
		pthread_join(workers[i], NULL);
}

static void run_client(const struct sockaddr_in *address)
{
	uint8_t request[REQUEST_SIZE] = { 0 };
	int fds[CONNECTIONS];

	pthread_setname_np(pthread_self(), "client");
	for (int i = 0; i < CONNECTIONS; i++) {
		fds[i] = socket(AF_INET, SOCK_STREAM, 0);
		if (connect(fds[i], address, sizeof(*address)))
			err(1, "connect");
	}
	for (int round = 0; round < REQUESTS_EACH; round++) {
		for (int i = 0; i < CONNECTIONS; i++)
			send(fds[i], request, sizeof(request), 0);
		for (int i = 0; i < CONNECTIONS; i++)
			recv(fds[i], request, sizeof(unsigned), MSG_WAITALL);
	}
}

int main(void)
{
	struct sockaddr_in address = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	socklen_t size = sizeof(address);
	int listener = socket(AF_INET, SOCK_STREAM, 0);

	if (bind(listener, &address, size) || listen(listener, CONNECTIONS) ||
	    getsockname(listener, &address, &size))
		err(1, "listen");
	if (fork() == 0) {
		run_client(&address);
		return 0;
	}
	run_server(listener);
	wait(NULL);
	return 0;
}
