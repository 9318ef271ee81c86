#!/usr/bin/env bash
root=${AUTOGRADER_ROOT:-/autograder}
if ! bash "$root/source/kit/run.sh" grade gradescope "$root/source/course" "$root" @LIMITS@; then
    # Gradescope then says that the autograder failed, and not that the student did.
    rm -f "$root/results/results.json"
    exit 2
fi
