# What every file of these tests begins with: the kit's folder, and its chanlab on the PATH.

bats_require_minimum_version 1.5.0

kit=$(cd "$BATS_TEST_DIRNAME/../../.." && pwd)
PATH="$kit/.venv/bin:$PATH"
