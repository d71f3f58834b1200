# Prometheus rules for repool. For the Prometheus Operator, put `groups` under a PrometheusRule's `spec`.
groups:
  - name: repool
    rules:
      - alert: RepoolDrainBlocked
        expr: max by (cluster, pool) (repool_pool_status{reason="Blocked"})
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "The drain is blocked. Run: repool explain {{ $labels.cluster }}/{{ $labels.pool }}"

      - alert: RepoolPoolFailed
        expr: max by (cluster, pool, reason) (repool_pool_status{phase=~"Failed|Invalid"})
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The pool is not what git asks for. Run: repool explain {{ $labels.cluster }}/{{ $labels.pool }}"

      # Whatever the two above leave: an approval, a possible leak, a metric gate with no data.
      - alert: RepoolNeedsPerson
        expr: |
          max by (cluster, pool) (repool_pool_needs_person) == 1
          unless on (cluster, pool) (repool_pool_status{reason="Blocked"} or repool_pool_status{phase=~"Failed|Invalid"})
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "The pool waits for a person. Run: repool explain {{ $labels.cluster }}/{{ $labels.pool }}"

      # A cloud error that lasts, or a destroy that keeps failing. The alert above can miss these, because no person is
      # needed while a try runs. 13 tries take about an hour.
      - alert: RepoolTaskFailing
        expr: max by (cluster, pool) (repool_pool_task_failures) >= 13
        labels: { severity: warning }
        annotations:
          summary: "A task keeps failing. Run: repool explain {{ $labels.cluster }}/{{ $labels.pool }}"

      # A paused cluster replaces no dead machine. A Cluster's `suspend: true` was reviewed, and is left out.
      - alert: RepoolClusterPaused
        expr: max by (cluster) (repool_cluster_paused{reason="Paused"})
        for: 4h
        labels: { severity: warning }
        annotations:
          summary: "The whole cluster is still paused. See who paused it in repool status, and run: repool resume {{ $labels.cluster }}"

      # With several installations, write one of these for each, with its job's label.
      - alert: RepoolSilent
        expr: absent(repool_build_info)
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: No repool controller is being scraped.

      - alert: RepoolClusterUnattended
        expr: max by (cluster) (repool_cluster_leader) == 0 or max by (cluster) (repool_cluster_trouble)
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "No controller can look after all of {{ $labels.cluster }}. See the controller's log."

      # Keep this well above --interval.
      - alert: RepoolConfigUnread
        expr: time() - repool_config_read_timestamp_seconds > 900
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The config repo cannot be read, so merged changes are not acted on.

      - alert: RepoolStatusUnpublished
        expr: max by (cluster) (repool_unpublished_statuses) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: The status branch is behind. See the controller's log.

      - alert: RepoolBackupBehind
        expr: time() - min by (cluster) (repool_backup_behind_since_timestamp_seconds) > 900
        labels: { severity: warning }
        annotations:
          summary: "The backup of {{ $labels.cluster }} is behind. See the controller's log."

      - alert: RepoolNotificationsFailing
        expr: repool_notification_failures > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: A person is needed, and the webhook does not take the message.
