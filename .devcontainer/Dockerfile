FROM debian:trixie

# `make setup` installs the toolchain, as it does anywhere else.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        ca-certificates clangd gdb git make python3-venv sudo \
    && useradd --create-home --shell /bin/bash learner \
    && echo 'learner ALL=(root) NOPASSWD: ALL' >/etc/sudoers.d/learner
