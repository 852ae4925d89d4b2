/* Preloaded into debuginfod, which has no option to listen on one address, to keep it local. */
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int fd, __CONST_SOCKADDR_ARG wanted, socklen_t size)
{
	struct sockaddr_in6 ipv6 = { AF_INET6,
				     .sin6_addr.s6_addr = { [10] = 255, 255, 127, 0, 0, 1 } };
	struct sockaddr_in ipv4 = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	const void *address = wanted.__sockaddr__;

	if (wanted.__sockaddr__->sa_family == AF_INET6) {
		ipv6.sin6_port = wanted.__sockaddr_in6__->sin6_port;
		address = &ipv6;
	} else if (wanted.__sockaddr__->sa_family == AF_INET) {
		ipv4.sin_port = wanted.__sockaddr_in__->sin_port;
		address = &ipv4;
	}
	return (int)syscall(SYS_bind, fd, address, size);
}
