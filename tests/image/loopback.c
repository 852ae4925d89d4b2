/* Preloaded into debuginfod, which has no option to listen on one address, to keep it local. */
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len)
{
	struct sockaddr_in6 ipv6 = { AF_INET6,
				     .sin6_addr.s6_addr = { [10] = 255, 255, 127, 0, 0, 1 } };
	struct sockaddr_in ipv4 = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	const void *local = addr.__sockaddr__;

	if (addr.__sockaddr__->sa_family == AF_INET6) {
		ipv6.sin6_port = addr.__sockaddr_in6__->sin6_port;
		local = &ipv6;
	} else if (addr.__sockaddr__->sa_family == AF_INET) {
		ipv4.sin_port = addr.__sockaddr_in__->sin_port;
		local = &ipv4;
	}
	return (int)syscall(SYS_bind, fd, local, len);
}
