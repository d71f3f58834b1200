# promtool test rules alerts.test.yaml
rule_files: [alerts.yaml]
tests:
  - name: each troubled pool raises one alert, and a standby none
    interval: 1m
    input_series:
      - { series: 'repool_build_info{instance="a"}', values: 1x70 }
      - { series: 'repool_cluster_leader{cluster="prod", instance="a"}', values: 1x70 }
      - { series: 'repool_cluster_leader{cluster="prod", instance="b"}', values: 0x70 }
      - { series: 'repool_pool_status{cluster="prod", pool="web", phase="Draining", reason="Blocked"}', values: 1x70 }
      - { series: 'repool_pool_status{cluster="prod", pool="db", phase="Failed", reason="JoinTimedOut"}', values: 1x70 }
      - { series: 'repool_pool_needs_person{cluster="prod", pool="web"}', values: 1x70 }
      - { series: 'repool_pool_needs_person{cluster="prod", pool="db"}', values: 1x70 }
      - { series: 'repool_pool_needs_person{cluster="prod", pool="gated"}', values: 1x70 }
      - { series: 'repool_pool_needs_person{cluster="prod", pool="fine"}', values: 0x70 }
      - { series: 'repool_pool_task_failures{cluster="prod", pool="starved", task="apply"}', values: 13x70 }
      - { series: 'repool_pool_task_failures{cluster="prod", pool="fine", task="apply"}', values: 2x70 }
    promql_expr_test:
      - expr: count by (alertname, pool) (ALERTS{alertstate="firing"})
        eval_time: 65m
        exp_samples:
          - { labels: '{alertname="RepoolDrainBlocked", pool="web"}', value: 1 }
          - { labels: '{alertname="RepoolPoolFailed", pool="db"}', value: 1 }
          - { labels: '{alertname="RepoolNeedsPerson", pool="gated"}', value: 1 }
          - { labels: '{alertname="RepoolTaskFailing", pool="starved"}', value: 1 }

  - name: a controller that is cut off, and then gone
    interval: 1m
    input_series:
      - { series: repool_build_info, values: 1x40 }
      - { series: 'repool_cluster_leader{cluster="prod"}', values: 0x40 }
      - { series: repool_config_read_timestamp_seconds, values: 0x40 }
      - { series: 'repool_unpublished_statuses{cluster="prod"}', values: 2x40 }
      - { series: 'repool_backup_behind_since_timestamp_seconds{cluster="prod"}', values: 60x40 }
      - { series: repool_notification_failures, values: 3x40 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - { labels: '{alertname="RepoolClusterUnattended"}', value: 1 }
          - { labels: '{alertname="RepoolConfigUnread"}', value: 1 }
          - { labels: '{alertname="RepoolStatusUnpublished"}', value: 1 }
          - { labels: '{alertname="RepoolBackupBehind"}', value: 1 }
          - { labels: '{alertname="RepoolNotificationsFailing"}', value: 1 }
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 60m
        exp_samples:
          - { labels: '{alertname="RepoolSilent"}', value: 1 }

  - name: a cluster that stays paused
    interval: 1m
    input_series:
      - { series: repool_build_info, values: 1x300 }
      - { series: 'repool_cluster_paused{cluster="prod", reason="Paused"}', values: 1x300 }
      - { series: 'repool_cluster_paused{cluster="test", reason="Paused"}', values: 1x60 }
      - { series: 'repool_cluster_paused{cluster="old", reason="Suspended"}', values: 1x300 }
    promql_expr_test:
      - expr: count by (alertname, cluster) (ALERTS{alertstate="firing"})
        eval_time: 250m
        exp_samples:
          - { labels: '{alertname="RepoolClusterPaused", cluster="prod"}', value: 1 }
