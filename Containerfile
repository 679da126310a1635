# Any base will do that has glibc 2.28 and Python 3.11, or later ones, with venv and CA certificates.
ARG BASE=python:3.13-slim

FROM ${BASE} AS build
COPY . /source
# hf_xet comes with the hub's client, and sorter never uses it.
RUN python3 -m venv /opt/sorter \
    && /opt/sorter/bin/pip install --no-cache-dir /source \
    && /opt/sorter/bin/pip uninstall --yes hf_xet setuptools pip

FROM ${BASE}
COPY --from=build /opt/sorter /opt/sorter
# A new volume starts as a copy of /data, so this lets any chosen user write there.
RUN install --directory --mode 1777 /data

# With SORTER_CONTAINER set, sorter puts nothing outside a volume, and keeps a sign of life.
ENV SORTER_CONTAINER=1 \
    PATH=/opt/sorter/bin:$PATH \
    HOME=/nonexistent \
    XDG_CONFIG_HOME=/etc \
    STATE_DIRECTORY=/data/state \
    CACHE_DIRECTORY=/data/cache \
    HF_HOME=/data/cache/huggingface

USER 1000:1000
HEALTHCHECK --interval=30s --timeout=20s --start-period=10m CMD ["sorter", "health"]
ENTRYPOINT ["sorter"]
CMD ["run"]
