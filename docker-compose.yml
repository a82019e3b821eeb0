# Copy .env.example to .env and fill it in, then follow docs/deploying.md.
name: cobaltshop

x-service: &service
  restart: unless-stopped
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "5"}

x-shop: &shop
  <<: *service
  build: .
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["data:/data"]
  depends_on:
    setup: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
  environment:
    SECRET_KEY: ${SECRET_KEY:?set it in .env}
    # Apart from the URL, so that it may hold any character.
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    DATABASE_URL: postgres://shop@postgres:5432/shop
    REDIS_URL: redis://redis:6379/0
    PUBLIC_URL: ${PUBLIC_URL:-}
    PROXY_COUNT: ${PROXY_COUNT:-}
    EMAIL_URL: ${EMAIL_URL:-}
    DEFAULT_FROM_EMAIL: ${DEFAULT_FROM_EMAIL:-}
    TWILIO_ACCOUNT_SID: ${TWILIO_ACCOUNT_SID:-}
    TWILIO_AUTH_TOKEN: ${TWILIO_AUTH_TOKEN:-}
    TWILIO_FROM: ${TWILIO_FROM:-}
    TWILIO_API_URL: ${TWILIO_API_URL:-}
    HF_ENDPOINT: ${HF_ENDPOINT:-}
    SHOPIFY_WEBHOOK_SECRET: ${SHOPIFY_WEBHOOK_SECRET:-}
    WOOCOMMERCE_WEBHOOK_SECRET: ${WOOCOMMERCE_WEBHOOK_SECRET:-}
    SHOPIFY_STORE_URL: ${SHOPIFY_STORE_URL:-}
    SHOPIFY_CLIENT_ID: ${SHOPIFY_CLIENT_ID:-}
    SHOPIFY_CLIENT_SECRET: ${SHOPIFY_CLIENT_SECRET:-}
    SHOPIFY_ACCESS_TOKEN: ${SHOPIFY_ACCESS_TOKEN:-}
    WOOCOMMERCE_URL: ${WOOCOMMERCE_URL:-}
    WOOCOMMERCE_KEY: ${WOOCOMMERCE_KEY:-}
    WOOCOMMERCE_SECRET: ${WOOCOMMERCE_SECRET:-}
    TRACKING_URL_DHL: ${TRACKING_URL_DHL:-}
    TRACKING_URL_DPD: ${TRACKING_URL_DPD:-}
    TRACKING_URL_FEDEX: ${TRACKING_URL_FEDEX:-}
    TRACKING_URL_PARCELFORCE: ${TRACKING_URL_PARCELFORCE:-}
    TRACKING_URL_ROYAL_MAIL: ${TRACKING_URL_ROYAL_MAIL:-}
    TRACKING_URL_UPS: ${TRACKING_URL_UPS:-}
    IMAP_URL: ${IMAP_URL:-}
    BACKUP_TO: ${BACKUP_TO:-}
    BACKUP_PASSPHRASE: ${BACKUP_PASSPHRASE:-}
    AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:-}
    AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:-}
    AWS_ENDPOINT_URL: ${AWS_ENDPOINT_URL:-}
    AWS_REGION: ${AWS_REGION:-}
    BACKUPS_KEPT: ${BACKUPS_KEPT:-}
    LOG_LEVEL: ${LOG_LEVEL:-}
    WEB_WORKERS: ${WEB_WORKERS:-}

services:
  # Migrates and creates the first owner, then exits. The rest wait for it.
  setup:
    <<: *shop
    command: [cobaltshop, setup]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *shop
    command: [gunicorn, -c, "python:cobaltshop.gunicorn_conf", --bind, "0.0.0.0:8000"]
    # Orders are taken with or without Redis.
    depends_on:
      setup: {condition: service_completed_successfully}
    # This computer only. The HTTPS proxy is the way in.
    ports: ["127.0.0.1:${WEB_PORT:-8000}:8000"]
    stop_grace_period: 30s
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as web; web.urlopen("http://127.0.0.1:8000/healthz", timeout=8)
      interval: 15s
      timeout: 10s
      start_period: 30s

  worker:
    <<: *shop
    command: [celery, -A, cobaltshop, worker, --concurrency, "4"]
    # Time for a pass over the outbox to end.
    stop_grace_period: 60s
    healthcheck:
      test: [CMD-SHELL, "celery -A cobaltshop inspect ping --timeout 10 -d celery@$$(hostname)"]
      interval: 60s
      timeout: 30s
      start_period: 30s

  beat:
    <<: *shop
    command: [celery, -A, cobaltshop, beat, --schedule, /tmp/beat-schedule]
    healthcheck:
      # A beat that is ticking rewrites this file every three minutes.
      test: [CMD-SHELL, "find /tmp -name 'beat-schedule*' -mmin -10 | grep -q ."]
      interval: 30s
      timeout: 10s
      start_period: 30s

  postgres:
    <<: *service
    image: postgres:17
    environment:
      POSTGRES_USER: shop
      POSTGRES_DB: shop
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    # Terse, because the details of an error quote the row.
    command: [postgres, -c, log_error_verbosity=terse, -c, log_min_error_statement=panic]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the image opens only when its first-time set-up is over.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, shop, -d, shop]
      interval: 5s
      timeout: 5s
      retries: 20

  redis:
    <<: *service
    image: redis:7
    command: [redis-server, --maxmemory-policy, noeviction]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      timeout: 5s
      retries: 20

volumes:
  data:
  postgres:
  redis:
