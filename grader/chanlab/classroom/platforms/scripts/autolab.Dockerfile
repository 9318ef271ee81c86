# The base is Tango's own image, which has its autodriver. It must be Ubuntu 22.04 or later.
ARG BASE=autograding_image
FROM ${BASE}
COPY kit /opt/chanlab
RUN bash /opt/chanlab/install.sh && chown -R autograde /opt/chanlab/cache
