# Built from the project's Dockerfile, and pushed to a registry of yours.
image: driftlandsd:0.1.0
imagePullSecrets: []

# Each world gets one server. Beside its name, a world may have:
#   storage    in place of the one below
#   world      the id or name of a world that was copied in; none is then ever made
#   secret     a Secret with any of the keys invite, webhook and adminToken
#   configMap  a ConfigMap with any of host.json, save.json and tide.json
#   args       more flags for serve, like [--max-players, "8"]
#   resources  in place of those below
worlds:
  - name: home

# volume or postgres. Changing it moves no world: `driftlandsd world copy` does.
storage: volume

database:
  # Without a password, like postgres://driftlands@db.example/driftlands?sslmode=require
  url: ""
  # A Secret with the key password.
  secret: ""

volume:
  size: 1Gi
  storageClassName: ""

ingress:
  # With a host, each world is at HOST/NAME/.
  host: ""
  className: ""
  annotations: {}
  # A TLS Secret for that host.
  tlsSecret: ""
  # For links, if TLS ends in front of the Ingress.
  https: false

# Opens port 7781 of each pod, which has /metrics and, behind its token, the admin API.
# The pods get prometheus.io annotations to be scraped by, and the labels job and world, which deploy/alerts.yml needs.
metrics: false

# For the Prometheus Operator: a PodMonitor in place of those annotations. It needs metrics.
podMonitor:
  enabled: false
  # The labels by which your Prometheus selects PodMonitors, like {release: kube-prometheus-stack}.
  labels: {}

# How long a stop waits for the final flush.
stopTimeoutSeconds: 20

# For a few friends, as measured in docs/many-worlds.md. A CPU limit would stall the loop.
resources:
  requests: {cpu: 50m, memory: 48Mi}
