# What the set-up scripts share.

# Only ready-made wheels, since a learner's machine may have nothing to build others with.
# shellcheck disable=SC2034
PIP_OPTIONS=(--quiet --disable-pip-version-check --no-cache-dir --only-binary=:all:)
export PIP_ROOT_USER_ACTION=ignore PIP_USER=0 PIP_REQUIRE_VIRTUALENV=0

fail() {
    echo "chanlab: $1" >&2
    exit 2
}

# Runs a command that ignores Ctrl-C, at which Python would print a traceback. The script takes the
# Ctrl-C in its place, and ends the command and all that it has started.
run() {
    "$@" &
    wait $!
}

stop() {
    local child
    kill -STOP "$1" 2>/dev/null || return 0
    # shellcheck disable=SC2013 # the file is a list of numbers
    for child in $(cat /proc/"$1"/task/*/children 2>/dev/null); do stop "$child"; done
    kill -KILL "$1" 2>/dev/null || true
}

interrupted() {
    local job
    for job in $(jobs -p); do
        disown "$job"
        stop "$job"
    done
    exit 130
}
trap interrupted INT TERM
