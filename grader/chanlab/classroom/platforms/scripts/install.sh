#!/usr/bin/env bash
# Installs the toolchain and the grader inside this directory, and builds the harness. Given a
# course's absolute path, it also compiles that course's tests. Nothing after this uses the network.
set -euo pipefail
cd "$(dirname "$0")"

[[ -e .venv/installed ]] || CHANLAB_TOOLCHAINS=toolchains bash scripts/setup
bash run.sh prepare "$@"
