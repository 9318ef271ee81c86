# Tango's own image is too old for the toolchain. This one takes only its autodriver, and sets up
# the users and directories that the autodriver expects.
ARG BASE=autograding_image
FROM ${BASE} AS tango

FROM debian:13-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates make procps python3-venv \
    && rm -rf /var/lib/apt/lists/*
COPY --from=tango /usr/bin/autodriver /usr/bin/autodriver
WORKDIR /home
RUN chmod +s /usr/bin/autodriver && useradd autolab && useradd autograde \
    && install -d -o autolab -g autolab autolab output \
    && install -d -o autograde -g autograde autograde
COPY kit /opt/chanlab
RUN bash /opt/chanlab/install.sh && chown -R autograde /opt/chanlab/cache
