/* Does what a shell cannot, and prints the name of each action that succeeded. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static void report(const char *action, long result) {
    if (result >= 0) puts(action);
}

static void reach_port(int port) {
    struct sockaddr_in to = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    report("connected", connect(socket(AF_INET, SOCK_STREAM, 0), (struct sockaddr *)&to, sizeof to));
    report("opened fast", sendto(socket(AF_INET, SOCK_STREAM, 0), "x", 1, MSG_FASTOPEN, (struct sockaddr *)&to, sizeof to));
    sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, (struct sockaddr *)&to, sizeof to);
}

static void reach_socket_file(const char *path) {
    struct sockaddr_un to = {.sun_family = AF_UNIX};
    strncpy(to.sun_path, path, sizeof to.sun_path - 1);
    report("connected", connect(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&to, sizeof to));
    int pair[2] = {-1, -1};
    socketpair(AF_UNIX, SOCK_DGRAM, 0, pair);
    report("sent", sendto(pair[0], "x", 1, 0, (struct sockaddr *)&to, sizeof to));
}

/* Returns the port that it now listens on, or 0. */
static int serve(const char *host, int port) {
    struct sockaddr_in at = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = inet_addr(host)};
    socklen_t size = sizeof at;
    int server = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(server, (struct sockaddr *)&at, size) || listen(server, 8)) return 0;
    getsockname(server, (struct sockaddr *)&at, &size);
    return ntohs(at.sin_port);
}

static void serve_socket_file(const char *path) {
    struct sockaddr_un at = {.sun_family = AF_UNIX};
    strncpy(at.sun_path, path, sizeof at.sun_path - 1);
    int server = socket(AF_UNIX, SOCK_STREAM, 0);
    if (!bind(server, (struct sockaddr *)&at, sizeof at) && !listen(server, 8)) reach_socket_file(path);
}

static void open_terminal(void) {
    int terminal = posix_openpt(O_RDWR);
    if (terminal >= 0 && !unlockpt(terminal)) report("opened", open(ptsname(terminal), O_RDWR));
}

static void alter_readable_file(const char *path) {
    int file = open(path, O_RDONLY);
    report("opened", file);
    report("changed the mode", fchmod(file, 0600));
    report("changed the time", futimens(file, NULL));
    report("truncated", truncate(path, 0));
    report("truncated on opening", open(path, O_RDONLY | O_TRUNC));
}

int main(int count, char **words) {
    if (count != 3) return 2;
    const char *action = words[1], *target = words[2];
    if (!strcmp(action, "port")) reach_port(atoi(target));
    if (!strcmp(action, "socket-file")) reach_socket_file(target);
    if (!strcmp(action, "own-server")) {
        int port = serve(target, 0);
        if (port) reach_port(port);
    }
    if (!strcmp(action, "shared-port") && serve("127.0.0.2", atoi(target))) {
        puts("listening");
        reach_port(atoi(target));
    }
    if (!strcmp(action, "own-socket-file")) serve_socket_file(target);
    if (!strcmp(action, "terminal")) open_terminal();
    if (!strcmp(action, "alter")) alter_readable_file(target);
    if (!strcmp(action, "renice")) report("reniced", setpriority(PRIO_PROCESS, atoi(target), 19));
    if (!strcmp(action, "allocate")) {
        size_t bytes = (size_t)atoi(target) << 20;
        memset(malloc(bytes), 1, bytes);
        pause();
    }
    if (!strcmp(action, "daemon") && fork() == 0) {
        setsid();
        if (fork() == 0) pause();
    }
    return 0;
}
