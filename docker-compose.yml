# The whole service on one machine. Make the two secrets once, then start it:
#
#   (umask 077; for name in REDIS_PASSWORD TILESWEEP_API_TOKEN; do
#     echo "$name=$(openssl rand -hex 24)"; done > .env)
#   docker compose up --build --scale worker=4

x-environment: &environment
  TILESWEEP_REDIS_URL: redis://:${REDIS_PASSWORD:?see the top of docker-compose.yml}@redis:6379/0

x-part: &part
  build: .
  environment: *environment
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  depends_on:
    redis:
      condition: service_healthy

services:
  redis:
    image: redis:7
    user: redis
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?see the top of docker-compose.yml}
      - --dir
      - /data
      - --appendonly
      - "yes"
      - --save
      - ""
      - --maxmemory
      - ${REDIS_MEMORY:-4gb}
      - --maxmemory-policy
      - noeviction
      - --hash-max-listpack-entries
      - "512"
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      # redis-cli succeeds on an error reply too, such as the one while data is being loaded.
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      start_period: 10m
    ports: ["127.0.0.1:6379:6379"]
    volumes: [jobs:/data]
    restart: unless-stopped
    cap_drop: [ALL]

  collector:
    <<: *part
    command: [collector]

  worker:
    <<: *part
    command: [worker, --workers, "${WORKER_CORES:-1}"]
    volumes: [tables:/tables]

  api:
    <<: *part
    command: [api, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *environment
      TILESWEEP_API_TOKEN: ${TILESWEEP_API_TOKEN:?see the top of docker-compose.yml}
    ports: ["127.0.0.1:8000:8000"]

volumes:
  jobs:
  tables:
