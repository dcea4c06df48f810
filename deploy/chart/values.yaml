# Build this image from the project's Dockerfile, and push it to your own registry.
image: driftlandsd:0.3.0
imagePullSecrets: []

# Each world gets one server. Besides its name, a world may have:
#   storage    overrides the storage setting below
#   world      the id or name of a world that was copied in; the chart then never creates a world
#   secret     a Secret with any of the keys invite, webhook and adminToken, and for backups to a bucket
#              backupTo (s3://BUCKET/PREFIX), awsEndpointUrl, awsAccessKeyId, awsSecretAccessKey,
#              awsRegion and awsS3AddressingStyle
#   configMap  a ConfigMap with any of host.json, save.json and tide.json
#   args       more flags for serve, like [--max-players, "8"]
#   resources  overrides the resources setting below
worlds:
  - name: home

# volume or postgres. Changing this does not move a world; use `driftlandsd world copy` for that.
storage: volume

database:
  # A URL without a password, like postgres://driftlands@db.example/driftlands?sslmode=require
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
  # Set this if TLS is terminated in front of the Ingress, so that invite links use https.
  https: false
  # The addresses that the Ingress connects from. The host page needs them, to know that a request came by https.
  trustedProxies: [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, 100.64.0.0/10, "fc00::/7"]

# Opens port 7781 of each pod. It serves /metrics, and the admin API, which needs the admin token.
# The pods get prometheus.io annotations for scraping, and the labels job and world, which deploy/alerts.yml needs.
metrics: false

# For the Prometheus Operator: creates a PodMonitor instead of those annotations. It needs metrics to be true.
podMonitor:
  enabled: false
  # The labels by which your Prometheus selects PodMonitors, like {release: kube-prometheus-stack}.
  labels: {}

# How long a stop waits for the final flush and the last backup.
stopTimeoutSeconds: 20

# Enough for a few friends, as measured in docs/dev/benchmarks.md. A CPU limit would stall the game loop.
resources:
  requests: {cpu: 50m, memory: 48Mi}
