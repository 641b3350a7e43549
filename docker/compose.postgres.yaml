# Keeps the data in PostgreSQL: docker compose -f compose.yaml -f compose.postgres.yaml up -d
x-client: &client
  environment:
    MIEN_DATABASE_URL: postgresql://mien@postgres/mien
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Set it to a secret in docker/.env}
  depends_on:
    postgres: {condition: service_healthy}

services:
  bot: *client
  review: *client

  postgres:
    image: postgres:17
    user: postgres
    restart: unless-stopped
    environment:
      POSTGRES_USER: mien
      POSTGRES_PASSWORD: *password
    volumes: ["postgres:/var/lib/postgresql/data"]
    logging: {driver: local}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, mien]
      interval: 10s
      start_period: 1m

volumes:
  postgres:
