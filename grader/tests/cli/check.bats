#!/usr/bin/env bats
# `chanlab check` as a shell sees it, in a fresh course whose path has spaces.

# shellcheck source=grader/tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    course="$BATS_TEST_TMPDIR/my course"
    mkdir -p "$course/labs" "$course/solutions"
    cp -r "$kit/labs/09-pubsub" "$course/labs/"
    cp -r "$kit/solutions/09-pubsub" "$course/solutions/"
    cd "$course" || return
    cp labs/09-pubsub/.skeleton/* labs/09-pubsub/
}

json() { python3 -c "import json, sys; r = json.load(sys.stdin); print($1)" <<<"$output"; }

@test "skeletons score zero, and the first says what to do" {
    run -1 chanlab check --all
    [[ $output == *"Score: 0/50. 0 of 5 steps pass."* ]]
    [[ $output == *"labs/09-pubsub/mutex.c:"*"TODO: add c to the subscribers"* ]]
    [[ $output == *"Next: read step 1 of labs/09-pubsub/README.md"* ]]
}

@test "references get full marks, in 2,000 schedules a small test or all that exist" {
    run -0 --separate-stderr chanlab check --all --from solutions --json
    [ "$(json 'r["score"], r["max_score"], r["steps"][2]["id"]')" = "50 50 09-pubsub/3" ]
    few='[t["name"] for s in r["steps"] for t in s["tests"] if t["schedules"] < 2000 > t["exhausted"] < 1]'
    [ "$(json "*$few")" = "crowd crowd queue_unbounded drop_thousand" ]
}

@test "with no target, check goes on to the first unsolved step, from any folder" {
    cp solutions/09-pubsub/mutex.c labs/09-pubsub/
    cd labs/09-pubsub/tests
    run -1 chanlab check
    [[ $output == *"Next: read step 2 "* ]]
    echo "broken" >>../mutex.c
    run -1 chanlab check
    [[ $output == *"Next: read step 1 "* ]]
}

@test "a file that is missing from --from is a compile error, and a missing folder is misuse" {
    mkdir empty
    run -1 chanlab check pubsub/1 --from empty
    [[ $output == *"empty/09-pubsub/mutex.c is missing"* ]]
    run -2 chanlab check pubsub/1 --from nowhere
}

@test "a header beside the solution does not replace the lab's" {
    mkdir -p hers/09-pubsub
    cp solutions/09-pubsub/queue.c hers/09-pubsub/
    echo '#error' >hers/09-pubsub/pubsub.h
    run -0 chanlab check pubsub/3 --from hers
}

@test "misuse is exit 2" {
    run -2 chanlab check pubsbu
    [[ $output == *"Did you mean \`pubsub\`?"* ]]
    run -2 chanlab check pubsub --schedules 0
    run -2 chanlab replay nonsense
    run -2 chanlab explore nothing.c
}

@test "output in a pipe has no colour" {
    run -1 chanlab check pubsub/1
    [[ $output != *$'\e'* ]]
}

@test "a missing compiler is exit 2 with the cure" {
    CHANLAB_CLANG=no-such-clang run -2 chanlab check pubsub/1 --json
    [[ $output == *"Unset CHANLAB_CLANG"* && $output != *score* ]]
}

@test "a broken compiler is exit 2, and not a compile error" {
    printf '#!/bin/sh\necho "clang: error: cannot find libLLVM" >&2\nexit 1\n' >"broken clang"
    chmod +x "broken clang"
    CHANLAB_CLANG="$PWD/broken clang" run -2 chanlab check pubsub/1
    [[ $output == *"cannot find libLLVM"*"Unset CHANLAB_CLANG"* && $output != *compile-error* ]]
}

@test "a sanitizer that cannot start is exit 2 with the cure" {
    run -1 chanlab check pubsub/1
    run -2 bash -c 'ulimit -v 8000000; chanlab check pubsub/1 --afresh'
    [[ $output == *"cannot start"*"ulimit -v unlimited"* ]]
}

@test "a damaged test file is not blamed on the solution" {
    echo "oops" >>labs/09-pubsub/tests/queue.c
    run -2 chanlab check pubsub/3 --from solutions
    [[ $output == *"part of the lab"* ]]
}

@test "make help lists the targets" {
    run -0 make --no-print-directory -C "$kit" help
    [[ $output == *"make check"*"make test"*"make lint"* ]]
}

@test "a mistyped command gets a suggestion, and every command's help has an example" {
    run -2 chanlab wacth
    [[ $output == *"Did you mean \`watch\`?"* ]]
    for name in $(python -c 'from chanlab.cli import COMMANDS; print(*COMMANDS)'); do
        run -0 chanlab "$name" --help
        [[ $output == *Example*"chanlab $name"* ]]
    done
}

@test "the shell completes commands, labs and steps" {
    completed() { COMP_WORDS="$1" COMP_CWORD=$2 _CHANLAB_COMPLETE=bash_complete chanlab; }
    [ "$(completed 'chanlab wa' 1)" = "plain,watch" ]
    [ "$(completed 'chanlab hint pu' 2)" = "plain,pubsub" ]
    [ "$(completed 'chanlab check pubsub/' 2 | wc -l)" = 5 ]
}
