#!/usr/bin/env bats
# `chanlab run` and `make install` as a shell sees them, in a folder whose path has spaces.

# shellcheck source=grader/tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    mkdir "$BATS_TEST_TMPDIR/my work"
    cd "$BATS_TEST_TMPDIR/my work" || return
}

# Writes p.c from standard input, after the usual headers.
program() { { printf '#include <%s.h>\n' errno stdio go gonet && cat; } >p.c; }

# Installs libchanlab in "a prefix", and fails on any warning.
install_quietly() {
    run -0 make -s -C "$kit" install PREFIX="$PWD/a prefix" "$@"
    [[ $output == "Installed in "* ]]
}

@test "a program gets its arguments, input and macros, and its status is the command's" {
    program <<<'int main(int c, char **v) { printf("%s|%s|%c", v[1], v[2], getchar()); return N; }'
    run -7 --separate-stderr chanlab run p.c -D N=7 -- "a b" --race <<<x
    [ "$output" = "a b|--race|x" ]
}

@test "a lab's demo runs with the learner's files, or with those of --from" {
    mkdir labs solutions
    cp -r "$kit/labs/10-scheduler" labs/
    cp -r "$kit/solutions/10-scheduler" solutions/
    cp labs/10-scheduler/.skeleton/* labs/10-scheduler/
    run -2 chanlab run scheduler
    [[ $output == *"TODO"*"labs/10-scheduler/schedule.c:"* ]]
    run -0 chanlab run 10 --from solutions
}

@test "--race reports a race with its frames, using no other tool, and the status is 66" {
    program <<'C'
static int count;
static WaitGroup wg;
static void add(void *) { count++; wg_done(&wg); }
int main(void) { wg_add(&wg, 1); go(add, NULL); count++; wg_wait(&wg); }
C
    run -66 chanlab run --race p.c
    [[ $output == *"DATA RACE"*"  add()"*"p.c:7"* ]]
    chanlab run --race p.c -o p
    run -66 env PATH=/nowhere ./p
    [[ $output == *"  add()"*"p.c:7"* && $output == *"  main()"*"p.c:8"* ]]
    [[ $output == *"in the variable count."* && $output != *symbolizer* ]]
}

@test "Ctrl-\\ dumps a goroutine that spins" {
    program <<'C'
static void spin(void *unused) { puts("ready"); fflush(stdout); for (;;) {} }
int main(void) { go(spin, NULL); time_sleep(HOUR); }
C
    mkfifo said
    chanlab run p.c >said 2>dump 3>&- &
    read -r <said
    kill -QUIT $!
    wait $! || [ $? -eq 2 ]
    [[ $(<dump) == *"SIGQUIT: quit"*"goroutine 2 [r"*"created by main in goroutine 1"* ]]
}

@test "a program that does not compile gets the compiler's words and status 1" {
    program <<<'int main(void) { return missing; }'
    run -1 chanlab run p.c
    [[ $output == *"p.c:5:25: error: use of undeclared identifier 'missing'"* ]]
}

@test "older C is told of --std, and other errors are not" {
    printf 'typedef int bool;\nint main(void) { return 7; }\n' >p.c
    run -1 chanlab run p.c
    [[ $output == *"--std gnu17"* ]]
    run -7 chanlab run p.c --std gnu17
    program <<<'void absent(void); int main(void) { absent(); }'
    run -1 chanlab run p.c
    [[ $output == *"undefined reference"* && $output != *--std* ]]
}

@test "bad arguments get a clear error" {
    program <<<'int main(void) {}'
    run -2 chanlab run absent.c
    [[ $output == *"There is no file absent.c."* ]]
    run -2 chanlab run pubsub 3
    [[ $output == *"arguments go after \`--\`"* ]]
    run -2 chanlab run p.c --from .
    [[ $output == *"--from is for a lab's demo"* ]]
    GOMAXPROCS=none run -2 chanlab run p.c
    [[ $output == *'GOMAXPROCS must be a number from 1 to 1024, not "none"'* ]]
}

@test "-o writes a program, and never over anything else" {
    program <<<'int main(void) { puts("hello"); }'
    run -2 chanlab run p.c -o p.c
    [[ $output == *"p.c exists and is not a program"* ]]
    chanlab run p.c -o p
    chanlab run p.c -o p
    [ "$(./p)" = hello ]
}

@test "the installed library works with gcc and clang, and takes none of a program's names" {
    install_quietly
    symbols=$(nm --extern-only --defined-only --format=just-symbols "a prefix/lib/libchanlab.a")
    run -1 grep -vE '^(chanlab_|__wrap_|__emutls_get_address$|$)|:$' <<<"$symbols"
    program <<'C'
int live, schedule, context_switch, timer_alarm;
static _Thread_local int own = 1;
static void other(chan(int) c) { errno = own = 5; chan_send(c, 2); }
int main(void) {
    chan(int) c = chan_make(int, 0);
    go(other, c);
    errno = 3;
    chan_recv(c, &live);
    printf("%d %d %d\n", own, live, errno);
    chan_recv(c, NULL);
}
C
    flags=$(PKG_CONFIG_PATH="a prefix/lib/pkgconfig" pkg-config --cflags --libs chanlab)
    for compiler in gcc "${CHANLAB_CLANG:-$("$kit/scripts/toolchain" path)/bin/clang}"; do
        eval "${compiler@Q} -O2 p.c $flags -o p" # which undoes pkg-config's quoting, as make does
        run -2 ./p
        [[ $output == "1 2 3"*"deadlock!"*"goroutine 1 [chan receive]:"*"main(...)"*"p.c:14"* ]]
    done
}

@test "the installed profiler works with gcc and clang, and takes only the allocator's names" {
    install_quietly CC=gcc
    symbols=$(nm --extern-only --defined-only --format=just-symbols "a prefix"/lib/*-pprof.a)
    run -1 grep -vE '^(chanlab_|$)|:$|^(.*alloc|.*memalign|free)$' <<<"$symbols"
    program <<'C'
#include <gopprof.h>
#include <string.h>
char text[16 << 20], *profile_add;
__attribute__((noinline)) void hoard(void) { profile_add = strdup(memset(text, 'x', 15 << 20)); }
int main(void) { hoard(); return pprof_serve(":0") < 0 || pprof_write_heap("heap.prof") < 0; }
C
    flags=$(PKG_CONFIG_PATH="a prefix/lib/pkgconfig" pkg-config --cflags --libs chanlab-pprof)
    for compiler in gcc "${CHANLAB_CLANG:-$("$kit/scripts/toolchain" path)/bin/clang}"; do
        eval "${compiler@Q} -O2 p.c $flags -o p"
        ./p
        run -0 chanlab profile heap.prof
        [[ ${lines[2]} == *"15MB"*" hoard "*"p.c:8" ]]
    done
}
