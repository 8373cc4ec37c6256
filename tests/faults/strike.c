/* Loaded into a program by LD_PRELOAD, this counts the calls that change a disk or send to a server, and strikes at one.
 *
 *   FAULT        kill: SIGKILL. full: this call and all later ones that need space fail. drop: the connection is shut.
 *   FAULT_AT     the call, from 1, among those that the fault can meet. For drop, sending counts twice: before, and after.
 *   FAULT_COUNT  a file that gets the number of such calls when the program exits.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum kind { OTHER, TAKES_SPACE, FREES_SPACE, SENDS };

static char fault;
static long at;
static atomic_long calls;

__attribute__((constructor)) static void begin(void) {
    fault = getenv("FAULT")[0];
    at = atol(getenv("FAULT_AT"));
    unsetenv("LD_PRELOAD");
}

__attribute__((destructor)) static void end(void) {
    char *name = getenv("FAULT_COUNT");
    FILE *file = name ? fopen(name, "w") : NULL;
    if (file) {
        fprintf(file, "%ld", atomic_load(&calls));
        fclose(file);
    }
}

static enum kind kind_of(int file) {
    struct stat status;
    int domain;
    socklen_t size = sizeof domain;
    if (file <= STDERR_FILENO || fstat(file, &status) != 0) return OTHER;
    if (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) return TAKES_SPACE;
    return getsockopt(file, SOL_SOCKET, SO_DOMAIN, &domain, &size) == 0 && domain == AF_INET ? SENDS : OTHER;
}

/* Whether the call must fail for want of space. */
static int strikes(enum kind kind, int file) {
    if (kind == OTHER || (fault == 'f' && kind != TAKES_SPACE) || (fault == 'd' && kind != SENDS)) return 0;
    long call = atomic_fetch_add(&calls, 1) + 1;
    if (fault == 'k' && call == at) kill(getpid(), SIGKILL);
    if (fault == 'd' && call == at) shutdown(file, SHUT_RDWR);
    return fault == 'f' && at > 0 && call >= at;
}

#define PASS(name, judged, file, ...)                                                    \
    enum kind what = judged;                                                             \
    if (strikes(what, file)) return errno = ENOSPC, -1;                                  \
    ssize_t result = ((__typeof__(&name))dlsym(RTLD_NEXT, #name))(__VA_ARGS__);          \
    int cause = errno;                                                                   \
    if (what == SENDS) strikes(what, file);                                              \
    return errno = cause, result

ssize_t write(int file, const void *bytes, size_t size) { PASS(write, kind_of(file), file, file, bytes, size); }
ssize_t writev(int file, const struct iovec *parts, int count) { PASS(writev, kind_of(file), file, file, parts, count); }
ssize_t pwrite64(int file, const void *bytes, size_t size, off64_t place) { PASS(pwrite64, kind_of(file), file, file, bytes, size, place); }
ssize_t send(int file, const void *bytes, size_t size, int flags) { PASS(send, kind_of(file), file, file, bytes, size, flags); }
ssize_t sendmsg(int file, const struct msghdr *message, int flags) { PASS(sendmsg, kind_of(file), file, file, message, flags); }
int fsync(int file) { PASS(fsync, kind_of(file), file, file); }
int fdatasync(int file) { PASS(fdatasync, kind_of(file), file, file); }
int rename(const char *from, const char *to) { PASS(rename, TAKES_SPACE, -1, from, to); }
int linkat(int in, const char *from, int into, const char *to, int flags) { PASS(linkat, TAKES_SPACE, -1, in, from, into, to, flags); }
int mkdir(const char *path, mode_t mode) { PASS(mkdir, access(path, F_OK) ? TAKES_SPACE : OTHER, -1, path, mode); }
int rmdir(const char *path) { PASS(rmdir, FREES_SPACE, -1, path); }
int unlink(const char *path) { PASS(unlink, FREES_SPACE, -1, path); }
int unlinkat(int in, const char *path, int flags) { PASS(unlinkat, FREES_SPACE, -1, in, path, flags); }

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = va_arg(rest, mode_t);
    va_end(rest);
    PASS(open64, flags & O_CREAT && access(path, F_OK) ? TAKES_SPACE : OTHER, -1, path, flags, mode);
}
