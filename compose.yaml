# Copy container/example.env to .env and fill it in. Then: docker compose up --detach
# docs/container.md explains the rest.
name: sorter

x-sorter: &sorter
  image: localhost/sorter
  pull_policy: never
  build:
    context: .
    dockerfile: Containerfile
    args:
      BASE: ${BASE:-python:3.13-slim}
  user: "${PUID:?set it in .env to the number that `id -u` prints}:${PGID:?set it in .env to the number that `id -g` prints}"
  environment:
    INCOMING: &incoming ${INCOMING:?set it in .env to the folder that photos are dropped into}
    SORTED: &sorted ${SORTED:?set it in .env to the folder that photos are filed in}
    TZ: ${TZ:-UTC}
  volumes:
    # Photos have the same paths inside as outside, so logs, searches and symlinks hold on the host.
    # A folder that is missing is not to be made, as its disk may be away.
    - type: bind
      source: *incoming
      target: *incoming
      bind: {create_host_path: false}
    - type: bind
      source: *sorted
      target: *sorted
      bind: {create_host_path: false}
    # The folder, since a mounted file would not change when an editor saves it under a new inode.
    - type: bind
      source: ${CONFIG_FOLDER:-./container}
      target: /etc/sorter
      read_only: true
      bind: {create_host_path: false}
    - data:/data
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  stop_grace_period: 10s
  restart: unless-stopped
  logging:
    options: {max-size: 10m}

services:
  sorter:
    <<: *sorter
    healthcheck: # The image has the same one, unless it was built in the OCI format.
      test: [CMD, sorter, health]
      interval: 30s
      timeout: 20s
      start_period: 10m

  review:
    <<: *sorter
    profiles: [review]
    command: [review, --host, 0.0.0.0, --port, "${REVIEW_PORT:-8765}"]
    ports: ["127.0.0.1:${REVIEW_PORT:-8765}:${REVIEW_PORT:-8765}"]
    healthcheck:
      disable: true

volumes:
  data: # The journal, what was learned, and the models.
