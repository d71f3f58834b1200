# Tries each change on one machine first, and goes back if the metrics get worse.
apiVersion: repool.dev/v1alpha1
kind: NodePool
metadata: { name: api }
spec:
  count: 20
  rollout:
    # One node's pods move and pass the soak before the other machines are built.
    canary: true
    soak: 15m
    gates:
      # The Cluster's prometheus answers these. No data holds the rollout.
      metrics:
        # A threshold: under 1% of requests fail. "or vector(0)" keeps "no errors" from being "no data".
        - name: errors
          query: >-
            (sum(rate(http_requests_total{job="api", code=~"5.."}[2m])) or vector(0))
            / sum(rate(http_requests_total{job="api"}[2m]))
          max: 0.01
        # A comparison: the new nodes are at most 20% slower than the old were. The series need a label for their node.
        - name: latency
          query: >-
            histogram_quantile(0.99,
            sum by (le) (rate(http_request_duration_seconds_bucket{job="api", node=~"$nodes"}[2m])))
          maxRatio: 1.2
          for: 3m
