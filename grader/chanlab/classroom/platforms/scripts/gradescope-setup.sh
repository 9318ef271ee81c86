#!/usr/bin/env bash
set -euo pipefail
source=${AUTOGRADER_ROOT:-/autograder}/source
bash "$source/kit/install.sh" "$source/course"
