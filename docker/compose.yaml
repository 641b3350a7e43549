# The bot, its models and the review page. Copy env.example to .env, fill it in, and run `docker compose up -d` in this folder.
name: mien

x-mien: &mien
  build: {context: .., dockerfile: docker/Dockerfile, target: cpu}
  pull_policy: build
  init: true
  restart: unless-stopped
  stop_grace_period: 75s  # Requests in flight get 60.
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["data:/data", "cache:/cache"]
  logging: {driver: local}

x-token: &token
  MIEN_TOKEN: ${MIEN_TOKEN:?Set it to a secret in docker/.env}

services:
  nlg:
    <<: *mien
    command: [serve, --host, 0.0.0.0]
    environment:
      <<: *token
      MIEN_MODEL: ${MIEN_MODEL:-default}
      MIEN_REMOTE_MODEL: ${MIEN_REMOTE_MODEL:-}
      MIEN_REMOTE_KEY: ${MIEN_REMOTE_KEY:-}
      MIEN_CONTEXT: ${MIEN_CONTEXT:-}
      HF_TOKEN: ${HF_TOKEN:-}
      MIEN_CANDIDATES: ${MIEN_CANDIDATES:-}
      MIEN_CRISIS_CONTACTS: ${MIEN_CRISIS_CONTACTS:-}
    extra_hosts: ["host.docker.internal:host-gateway"]  # For a model server on the host. Linux has no such name.
    ports: ["127.0.0.1:5056:5056"]
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:5056/health')"]
      start_period: 1h  # The first run downloads and converts the models.

  rasa:
    <<: *mien
    profiles: [rasa]
    command: [rasa, run, --host, 0.0.0.0]
    environment:
      <<: *token
      MIEN_SERVER: http://nlg:5056
    ports: ["127.0.0.1:5005:5005"]
    depends_on:
      nlg: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:5005/')"]
      start_period: 1h  # The first run installs Rasa.

  bot:
    <<: *mien
    command: [bot, --metrics-port, "5058"]
    environment:
      <<: *token
      DISCORD_TOKEN: ${DISCORD_TOKEN:-}
      MIEN_SERVER: http://nlg:5056
      MIEN_RASA_URL: ${MIEN_RASA_URL:-}
      MIEN_PRIVACY_URL: ${MIEN_PRIVACY_URL:-}
    depends_on:
      nlg: {condition: service_healthy}
      rasa: {condition: service_healthy, required: false}
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; assert b'\nmien_bot_connected 1' in urlopen('http://127.0.0.1:5058/').read()
      start_period: 2m

  review:
    <<: *mien
    command: [ratings, web, --host, 0.0.0.0]
    environment:
      <<: *token
      MIEN_SERVER: http://nlg:5056
    ports: ["127.0.0.1:5057:5057"]
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:5057/health')"]
      start_period: 2m

volumes:
  data:  # The database, its backups and your personas.
  cache:  # Models and Rasa. Safe to delete.
