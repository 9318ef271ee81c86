FROM debian:12-slim
COPY kit /opt/chanlab
RUN bash /opt/chanlab/install.sh && chmod +x /opt/chanlab/run.sh
