FROM debian:13-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates python3-venv \
    && rm -rf /var/lib/apt/lists/*
COPY kit /opt/chanlab
RUN bash /opt/chanlab/install.sh && chmod +x /opt/chanlab/run.sh
