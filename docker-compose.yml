# Headroom with its Postgres and Redis. docs/install.md has the rest.
#
#   (umask 077; set -C; printf '%s_PASSWORD=%s\n' POSTGRES "$(openssl rand -hex 16)" REDIS "$(openssl rand -hex 16)" >.env)
#   docker compose up --build --detach --wait
#   docker compose logs headroom
#
# Keep .env: the volume of Postgres remembers the first password.
name: headroom

services:
  headroom:
    build: .
    restart: unless-stopped
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    environment:
      HEADROOM_DATABASE_URL: postgres://headroom@postgres:5432/headroom
      PGPASSWORD: ${POSTGRES_PASSWORD:?put a password in .env}
      HEADROOM_REDIS_URL: redis://:${REDIS_PASSWORD:?put a password in .env}@redis:6379
      # These come from .env or the shell, if they are set there.
      HEADROOM_DEMO:
      HEADROOM_SECRET_KEY:
      HEADROOM_REDIS_TIMEOUT:
      HEADROOM_ON_REDIS_FAILURE:
      HEADROOM_PUBLIC_URL:
      HEADROOM_TRUSTED_PROXIES:
      HEADROOM_OIDC_ISSUER:
      HEADROOM_OIDC_CLIENT_ID:
      HEADROOM_OIDC_CLIENT_SECRET:
      HEADROOM_SMTP_URL:
      HEADROOM_MAIL_FROM:
      HEADROOM_WEBHOOK_ALLOW:
      HEADROOM_STRIPE_KEY:
      HEADROOM_PROXY_LISTEN:
      HEADROOM_PROXY_UPSTREAM:
      HEADROOM_KEY_SOURCES:
      HEADROOM_MODE:
      HEADROOM_LOG_LEVEL:
    # With HEADROOM_PROXY_LISTEN, add its port.
    ports:
      - 127.0.0.1:8080:8080
      - 127.0.0.1:8081:8081
    networks: [default, stores]
    volumes:
      # The secret key outlives the container here.
      - headroom:/var/lib/headroom
    # A node takes up to 20 s to write its last usage; Docker would wait 10.
    stop_grace_period: 30s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: headroom
      POSTGRES_DB: headroom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put a password in .env}
    # Docker's 64 MB is too little for parallel queries.
    shm_size: 256mb
    networks: [stores]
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
      REDISCLI_AUTH: ${REDIS_PASSWORD:?put a password in .env}
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?put a password in .env}
      - --maxmemory-policy
      - noeviction
      - --appendonly
      - "yes"
    networks: [stores]
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      timeout: 3s
      retries: 30

networks:
  stores:
    internal: true

volumes:
  headroom:
  postgres:
  redis:
