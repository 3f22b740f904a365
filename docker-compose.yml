# Postgres and Redis in containers, for a Headroom that runs on this machine.
#
#   export POSTGRES_PASSWORD=$(openssl rand -hex 16) REDIS_PASSWORD=$(openssl rand -hex 16)
#   docker compose up --detach --wait
#   export HEADROOM_DATABASE_URL=postgres://headroom:$POSTGRES_PASSWORD@127.0.0.1:5432/headroom
#   export HEADROOM_REDIS_URL=redis://:$REDIS_PASSWORD@127.0.0.1:6379
#   headroom serve
#
# Keep the Postgres password: the volume remembers the first one.
name: headroom

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: headroom
      POSTGRES_DB: headroom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for Postgres}
    ports:
      - 127.0.0.1:${POSTGRES_PORT:-5432}:5432
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the image's first start runs a passing server on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=headroom]
      interval: 2s
      timeout: 3s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?choose a password for Redis}
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?choose a password for Redis}
      - --maxmemory-policy
      - noeviction
      - --appendonly
      - "yes"
    ports:
      - 127.0.0.1:${REDIS_PORT:-6379}:6379
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      timeout: 3s
      retries: 30

volumes:
  postgres:
  redis:
