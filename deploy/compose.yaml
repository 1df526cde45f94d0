# A whole site on one machine. docs/production.md says how to start it.
name: crokodil

x-site: &site
  image: crokodil
  pull_policy: never
  init: true
  env_file: .env
  environment:
    CROKODIL_URL: ${CROKODIL_URL:?Set it in .env}
    DATABASE_URL: postgres://crokodil:${POSTGRES_PASSWORD:?Set it in .env}@postgres/crokodil
    REDIS_URL: redis://redis/0
  volumes: [site:/data]

x-process: &process
  <<: *site
  restart: unless-stopped
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_started}

x-unhurried: &unhurried
  <<: *process
  cpu_shares: 128 # Pages and rounds come first.

services:
  migrate:
    <<: *site
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: migrate
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *process
    command: run web --host 0.0.0.0 --processes ${CROKODIL_WEB_PROCESSES:-2}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 15s
      start_period: 30s

  rounds: {<<: *process, command: run rounds}
  scheduler: {<<: *process, command: run scheduler}
  imports: {<<: *unhurried, command: run imports}
  rebuilds: {<<: *unhurried, command: run rebuilds}
  knowledge: {<<: *unhurried, command: run knowledge}
  network: {<<: *unhurried, command: run network}

  proxy:
    image: caddy:2
    restart: unless-stopped
    environment:
      CROKODIL_URL: ${CROKODIL_URL}
      CROKODIL_WEB: web:8000
    ports: ["80:80", "443:443"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]

  postgres:
    image: postgres:17
    restart: unless-stopped
    command: postgres --max_connections=300 --shared_buffers=2GB --max_wal_size=4GB --random_page_cost=1.1 --log_min_error_statement=panic --log_error_verbosity=terse
    shm_size: 1g
    environment:
      POSTGRES_USER: crokodil
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, crokodil]
      interval: 2s
      retries: 30
    volumes: [database:/var/lib/postgresql/data]

  redis: # It holds nothing that may not be lost.
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]

volumes:
  site:
  database:
  certificates:
