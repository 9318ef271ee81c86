#!/usr/bin/env bash
# Runs the grader. Paths must be absolute: it leaves the current folder, since Python would import
# a student's files from there.
set -euo pipefail
kit=$(cd "$(dirname "$0")" && pwd)
cd "$kit/grader"
CHANLAB_CACHE=$kit/cache exec "$kit/.venv/bin/python" -m chanlab.classroom.platforms "$@"
