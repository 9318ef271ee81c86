#!/usr/bin/env bats
# `chanlab doctor`, on this machine and on ones that are made worse.

# shellcheck source=grader/tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

@test "a working machine has no problem" {
    run -0 chanlab doctor
    for subject in compiler "address randomisation" ThreadSanitizer AddressSanitizer UBSan confinement; do
        [[ $output == *"ok       $subject: "* ]]
    done
}

@test "a missing compiler is the one problem, with its cure" {
    CHANLAB_CLANG=clang-none run -2 chanlab doctor
    [[ $output == *"PROBLEM  compiler"*"Unset CHANLAB_CLANG"* && $output != *Sanitizer* ]]
}

@test "a compiler that is too old is named" {
    printf '#!/bin/sh\necho 19.1.7\n' >old
    chmod +x old
    CHANLAB_CLANG=./old run -2 chanlab doctor
    [[ $output == *"clang 22 or later"*"19.1.7"* ]]
}

@test "a cache that cannot be made gets its cure" {
    touch file
    CHANLAB_CACHE=file/cache run -2 chanlab doctor
    [[ $output == *"PROBLEM  cache"*"Set CHANLAB_CACHE"* ]]
}

@test "a damaged cache is seen, and mended" {
    mkdir -p cache/objects cache/runners/a.built
    echo damaged >cache/objects/a.value
    CHANLAB_CACHE=cache CHANLAB_CLANG=clang-none run -2 chanlab doctor
    [[ ${output//$'\n'/ } == *"was damaged, and is mended. 2 items in objects, runners"* ]]
    [[ ! -e cache/objects/a.value && ! -e cache/runners/a.built ]]
}

@test "sanitizers that cannot start get their cure" {
    run -2 bash -c 'ulimit -v 8000000; chanlab doctor'
    [[ $output == *"PROBLEM  ThreadSanitizer"*"ulimit -v unlimited"*"PROBLEM  AddressSanitizer"* ]]
}
