# One image for the worker, the collector and the HTTP API; docker-compose.yml gives the commands.
FROM python:3.11-slim

RUN --mount=type=bind,target=/source pip install --no-cache-dir /source \
    && useradd --create-home --uid 1000 tilesweep \
    && install --directory --owner tilesweep /tables

# Compiled kernels lie beside the tables, so that workers which share the volume compile once.
ENV TILESWEEP_TABLES=/tables
USER tilesweep
WORKDIR /home/tilesweep
ENTRYPOINT ["tilesweep"]
CMD ["--help"]
