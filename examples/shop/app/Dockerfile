FROM busybox:1.37-musl AS busybox

# This base has psql.
FROM postgres:15 AS client
COPY --from=busybox /bin/busybox /usr/local/bin/
USER 65534
STOPSIGNAL SIGTERM

FROM client AS migrate
COPY migrate /app/
COPY migrations /app/migrations
ENTRYPOINT ["/app/migrate"]

FROM client AS api
COPY serve /app/
COPY orders /www/cgi-bin/
ENTRYPOINT ["/app/serve"]

FROM client AS worker
COPY worker /app/
ENTRYPOINT ["/app/worker"]

FROM busybox AS web
COPY serve /app/
COPY index.html /www/
USER 65534
ENTRYPOINT ["/app/serve"]
