// Confines itself as the runner does, sees that it holds, and prints the measures that it got.
//   probe FILTERS
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "confine/confine.h"

int main(int argc, char **argv) {
    Measures measures = confine_supervisor(argv[1]);
    pid_t worker = fork();
    if (worker == 0) {
        confine_worker();
        if (open(".", O_PATH) < 0)
            socket(AF_UNIX, SOCK_STREAM, 0);
        _exit(EXIT_FAILURE);
    }
    int status = 0;
    if (worker < 0 || waitpid(worker, &status, 0) != worker)
        err(EXIT_FAILURE, "fork"); // which says nothing about confinement
    if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGSYS)
        errx(EXIT_UNCONFINED, "a seccomp filter does not stop what it should");
    printf("%s %s %s\n", measures.landlock ? "landlock" : "", measures.nobody ? "nobody" : "",
           measures.chroot ? "chroot" : "");
    return 0;
}
