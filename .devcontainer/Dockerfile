FROM debian:bookworm

# `make setup` installs the rest.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates clangd gdb git make python3 sudo \
    && useradd --create-home --shell /bin/bash learner \
    && echo 'learner ALL=(root) NOPASSWD: ALL' >/etc/sudoers.d/learner
