#!/usr/bin/env bats
# scripts/toolchain, where it cannot install. CI's cold start shows it where it can.

# shellcheck source=grader/tests/cli/common.bash
source "$BATS_TEST_DIRNAME/common.bash"

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export CHANLAB_TOOLCHAINS="$PWD/a home"
    mkdir bin
    PATH=$PWD/bin:$PATH
}

stand_in() {
    printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

@test "an old glibc is named" {
    stand_in getconf 'echo glibc 2.27'
    run -2 "$kit/scripts/toolchain" install
    [[ $output == *"glibc 2.27"*"2.28 or later"* ]]
}

@test "a directory that cannot be made gets its cure" {
    touch "a home"
    run -2 "$kit/scripts/toolchain" install
    [[ $output == *"Cannot write"*"CHANLAB_TOOLCHAINS"* ]]
}

@test "a failed download leaves nothing that looks installed" {
    PIP_NO_INDEX=1 PIP_FIND_LINKS='' run -2 "$kit/scripts/toolchain" install
    [[ $output == *"was not installed"*"network"* && $output != *Traceback* ]]
    [ -z "$(find "a home" -mindepth 1 -type d)" ]
}

@test "Ctrl-C ends the installer, quietly" {
    # shellcheck disable=SC2016
    stand_in python3 'case $* in *install*) echo $$ >pid; exec sleep 120 ;; esac'
    set -m
    # These tests may have been started with the signal ignored, and bash cannot then catch it.
    env --default-signal=INT "$kit/scripts/toolchain" install 2>said 3>&- &
    until [ -s pid ]; do sleep 0.05; done
    kill -INT -- -$!
    wait $! || status=$?
    [ "$status" = 130 ]
    [ "$(grep -vc '^chanlab is installing\|^Downloading' said)" = 0 ]
    [ -z "$(find "a home" -mindepth 1 -type d)" ]
    until ! grep -qs '^State:.[RST]' "/proc/$(<pid)/status"; do sleep 0.05; done
}
