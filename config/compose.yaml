# One server, two workers and Redis. Set the four variables below, then:
#   docker compose -f config/compose.yaml up --build
x-driftbot: &driftbot
  build: ..
  init: true
  restart: unless-stopped
  stop_grace_period: 40s
  depends_on:
    redis:
      condition: service_healthy
  environment:
    DRIFTBOT_APP_ID: ${DRIFTBOT_APP_ID:?}
    DRIFTBOT_PRIVATE_KEY: ${DRIFTBOT_PRIVATE_KEY:?}
    DRIFTBOT_WEBHOOK_SECRET: ${DRIFTBOT_WEBHOOK_SECRET:?}
    DRIFTBOT_QUEUE_URL: redis://redis:6379/0
    DRIFTBOT_LOG_FORMAT: json
  volumes:
    - cache:/var/cache/driftbot

services:
  server:
    <<: *driftbot
    # DRIFTBOT_CONFIG is owner/repo@branch:path.
    command: [serve, --host, 0.0.0.0, --config, "${DRIFTBOT_CONFIG:?}"]
    ports: ["127.0.0.1:8080:8080"]
  worker:
    <<: *driftbot
    command: [worker, --config, "${DRIFTBOT_CONFIG:?}"]
    deploy:
      replicas: 2
  redis:
    image: redis:7-alpine
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  cache:
