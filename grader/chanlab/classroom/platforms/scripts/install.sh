#!/usr/bin/env bash
# Installs what the grader needs, and builds the harness. Given a course's absolute path, it also
# compiles that course's tests. Nothing after this uses the network.
set -euo pipefail
cd "$(dirname "$0")"

bash scripts/install-packages run
if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))'; then
    echo "chanlab needs Python 3.10 or later. Use Ubuntu 22.04, Debian 12 or a later one." >&2
    exit 2
fi
if [[ ! -e .venv/installed ]]; then
    python3 -m venv .venv
    .venv/bin/python -m pip install --quiet --no-cache-dir --constraint requirements.lock \
        click platformdirs psutil tomli tomli-w tzdata
    touch .venv/installed
fi
bash run.sh prepare "$@"
