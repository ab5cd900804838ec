groups:
  shop:
    images:
      - registry.example.com/shop/migrate:stable
      - registry.example.com/shop/api:stable
      - registry.example.com/shop/worker:stable
      - registry.example.com/shop/web:stable
    same-label: org.opencontainers.image.revision

images:
  registry.example.com/shop/migrate:stable:
    action: restart
  registry.example.com/shop/api:stable:
    action: restart
    hooks:
      before-stop:
        exec: [sh, -c, 'pg_dump --username=postgres --file="/backup/$(date +%Y%m%d-%H%M%S).sql" shop']
        in: db
        timeout: 10m
  registry.example.com/shop/worker:stable:
    action: restart
  registry.example.com/shop/web:stable:
    action: restart
    strategy: start-first
