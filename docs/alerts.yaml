# Prometheus alert rules for the resident agent.
groups:
  - name: docker-digest
    rules:
      - alert: DockerDigestRolledBack
        expr: increase(docker_digest_rollbacks_total[15m]) > 0
        annotations:
          summary: An update was rolled back on {{ $labels.instance }}; `docker-digest history` shows why.
      - alert: DockerDigestUpdateFailed
        expr: increase(docker_digest_failed_updates_total[15m]) > 0
        annotations:
          summary: An update failed on {{ $labels.instance }} and was not rolled back, so a service may be down.
      - alert: DockerDigestWorkloadDown
        expr: docker_digest_down_workloads > 0
        for: 2m
        annotations:
          summary: A workload of {{ $labels.image }} has failed since its update; `docker-digest check` shows which.
      - alert: DockerDigestQuarantined
        expr: docker_digest_image_quarantined == 1
        for: 1d
        annotations:
          summary: The newest {{ $labels.image }} is still quarantined; push a fix.
      - alert: DockerDigestDegraded
        expr: docker_digest_degraded == 1
        for: 30m
        annotations:
          summary: Checks fail on {{ $labels.instance }}; `docker-digest status` shows the cause.
      - alert: DockerDigestStalled
        expr: time() - docker_digest_last_round_timestamp_seconds > 3600
        for: 5m
        annotations:
          summary: The agent on {{ $labels.instance }} has not finished a check for an hour.
      - alert: DockerDigestOutdated
        expr: docker_digest_image_status{status="outdated"} == 1
        for: 1d
        annotations:
          summary: An update of {{ $labels.image }} has been waiting for a day.
      - alert: DockerDigestStaleContainers
        expr: docker_digest_stale_containers > 0
        for: 1d
        annotations:
          summary: The new {{ $labels.image }} was pulled, but its containers were not restarted.
      - alert: DockerDigestCopyBehind
        expr: docker_digest_copy_current == 0
        for: 1h
        annotations:
          summary: The copy {{ $labels.image }} has not matched {{ $labels.source }} for an hour.
      - alert: DockerDigestQuotaLow
        expr: docker_digest_registry_quota_remaining / docker_digest_registry_quota_limit < 0.1
        annotations:
          summary: Under a tenth of the pull quota of {{ $labels.registry }} is left.
