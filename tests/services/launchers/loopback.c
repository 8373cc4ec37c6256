// Preloaded into every JVM: a socket bound to all interfaces is bound to loopback instead.
// HiveServer2's HTTP port and the old metastore have no setting for their address.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <netinet/in.h>

int bind(int socket, const struct sockaddr *address, socklen_t length) {
  int (*next)(int, const struct sockaddr *, socklen_t) = dlsym(RTLD_NEXT, "bind");
  if (address->sa_family != AF_INET) return next(socket, address, length);
  struct sockaddr_in local = *(const struct sockaddr_in *)address;
  if (local.sin_addr.s_addr == htonl(INADDR_ANY)) local.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  return next(socket, (const struct sockaddr *)&local, sizeof local);
}
