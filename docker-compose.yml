# Needs DOMAIN and POSTGRES_PASSWORD in .env: docs/deployment.md.
name: rubricate

x-service: &service
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local  # rotates

x-app: &app
  <<: *service
  build:
    context: .
    args:
      EXTRAS: ${EXTRAS-models}
  init: true
  env_file:  # API keys and any other setting
    - path: .env
      required: false
  environment:
    RUBRICATE_URL: https://${DOMAIN:?Set DOMAIN in .env, such as label.example.org}
    RUBRICATE_HOME: /data
    RUBRICATE_DEBUG: "false"
    # Only the proxy can reach the web port, and it replaces what a client claims.
    RUBRICATE_PROXIES: "*"
    RUBRICATE_WORKERS_SWEEP: "false"
    RUBRICATE_PULSE_FILE: /tmp/pulse
    DATABASE_URL: postgres://rubricate@postgres:5432/rubricate
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env to a long random string}
    CELERY_BROKER_URL: redis://redis:6379/0
    HF_HOME: /data/huggingface
  volumes: [data:/data]
  networks: [outside, inside]
  depends_on:
    migrate: {condition: service_completed_successfully}

x-health: &health
  interval: 10s
  timeout: 5s
  retries: 3
  start_period: 60s

x-pulse: &pulse
  <<: *health
  test: [CMD-SHELL, 'find "$$RUBRICATE_PULSE_FILE" -mmin -1 | grep -q .']

services:
  proxy:
    <<: *service
    build: {context: ., target: proxy}
    command: [caddy, run, --config, /etc/caddy/Caddyfile, --adapter, caddyfile]
    environment:
      DOMAIN: ${DOMAIN}
    # Caddy's file asks for this capability, and does not start where it is out of reach.
    cap_add: [NET_BIND_SERVICE]
    sysctls: {net.ipv4.ip_unprivileged_port_start: "0"}
    ports: ["80:80", "443:443"]
    volumes: [certificates:/data]
    networks: [outside]
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:2020/"]

  web:
    <<: *app
    command: [rubricate, process, web, --host, 0.0.0.0, --port, "8000", --processes, "${WEB_PROCESSES:-2}"]
    healthcheck:
      <<: *health
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8000/healthz"]

  worker:
    <<: *app
    command: [rubricate, process, worker]
    deploy:
      replicas: ${WORKERS:-2}
    healthcheck: *pulse

  models:
    <<: *app
    command: [rubricate, process, worker, --queue, models]
    healthcheck: *pulse

  scheduler:
    <<: *app
    command: [rubricate, process, scheduler]
    healthcheck: *pulse

  migrate:
    <<: *app
    command: [rubricate, process, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    <<: *service
    image: postgres:17
    user: postgres
    # A refused statement, and the error about it, would quote texts and ids. The app logs its kind.
    command: [postgres, -c, log_min_messages=log, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: rubricate
      POSTGRES_PASSWORD: *password
    volumes: [database:/var/lib/postgresql/data]
    networks: [inside]
    shm_size: 256mb
    stop_grace_period: 1m
    healthcheck:
      <<: *health
      # Over TCP: while it first sets up, a passing server answers on the socket alone.
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, rubricate]

  redis:
    <<: *service
    image: redis:7
    user: redis
    # It holds only the numbers of jobs, and the scheduler sends again what a restart loses.
    command: [redis-server, --save, "", --maxmemory-policy, noeviction]
    networks: [inside]
    healthcheck:
      <<: *health
      test: [CMD, redis-cli, -p, "6379", ping]

networks:
  outside:
  inside:
    internal: true

volumes:
  data:
  database:
  certificates:
