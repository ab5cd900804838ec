name: shop

x-app: &app
  restart: unless-stopped
  environment:
    PGHOST: db
    PGUSER: postgres
    PGDATABASE: shop
    PGPASSWORD: ${DB_PASSWORD:?set it in .env}

x-check: &check
  interval: 1s
  timeout: 5s
  retries: 10

services:
  db:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_DB: shop
      POSTGRES_PASSWORD: ${DB_PASSWORD:?set it in .env}
    volumes:
      - data:/var/lib/postgresql/data
      - backup:/backup
    healthcheck:
      <<: *check
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]
      start_period: 1m

  migrate:
    <<: *app
    image: registry.example.com/shop/migrate:stable
    restart: 'no'
    depends_on:
      db: {condition: service_healthy}

  api:
    <<: *app
    image: registry.example.com/shop/api:stable
    depends_on:
      migrate: {condition: service_completed_successfully}
    healthcheck:
      <<: *check
      test: [CMD, busybox, wget, -qO, /dev/null, 'http://127.0.0.1:8080/cgi-bin/orders']

  worker:
    <<: *app
    image: registry.example.com/shop/worker:stable
    depends_on:
      migrate: {condition: service_completed_successfully}
    healthcheck:
      <<: *check
      test: [CMD, sh, -c, 'find /tmp/worked -mmin -1 | grep -q .']

  # With start-first two containers run at once, so this service has no fixed port or name.
  web:
    image: registry.example.com/shop/web:stable
    restart: unless-stopped
    deploy:
      replicas: 2
    healthcheck:
      <<: *check
      test: [CMD, busybox, wget, -qO, /dev/null, 'http://127.0.0.1:8080/']

  proxy:
    image: nginx:1.28
    restart: unless-stopped
    ports:
      - 127.0.0.1:8080:80
    volumes:
      - ./nginx.conf:/etc/nginx/nginx.conf:ro

volumes:
  data:
  backup:
