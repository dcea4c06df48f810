{{- $seen := dict }}
{{- range $world := .Values.worlds }}
{{- if hasKey $seen .name }}{{ fail (printf "two worlds are called %s" .name) }}{{ end }}
{{- $_ := set $seen .name true }}
{{- $this := dict "root" $ "world" $world }}
{{- $name := include "driftlands.name" $this }}
{{- $labels := include "driftlands.labels" $this }}
{{- $onVolume := eq (include "driftlands.storage" $this) "volume" }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
        {{- if $.Values.metrics }}
        # Prometheus copies these two labels to the pod's metrics, where the alert rules expect them.
        job: driftlands
        world: {{ quote $name }}
        {{- end }}
      {{- if and $.Values.metrics (not ($.Values.podMonitor).enabled) }}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "7781"
      {{- end }}
    spec:
      terminationGracePeriodSeconds: {{ add $.Values.stopTimeoutSeconds 10 }}
      automountServiceAccountToken: false
      # The environment variables that Kubernetes adds for each Service could be mistaken for settings.
      enableServiceLinks: false
      imagePullSecrets: {{ toJson $.Values.imagePullSecrets }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      {{- if not $onVolume }}
      # The database refuses writes from a replaced server, so it is safe to leave a node before the usual five minutes.
      tolerations:
        - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 15}
        - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 15}
      {{- end }}
      {{- if not .world }}
      initContainers:
        - name: create
          args: [world, create, --if-missing, --standby, --name, {{ quote .name }}]
          {{- include "driftlands.container" $this | nindent 10 }}
      {{- end }}
      containers:
        - name: driftlandsd
          args: [serve, --standby, --hide-invite{{ range .args }}, {{ include "driftlands.literal" . }}{{ end }}]
          {{- include "driftlands.container" $this | nindent 10 }}
          ports:
            - {name: game, containerPort: 7780}
            {{- if $.Values.metrics }}
            - {name: metrics, containerPort: 7781}
            {{- end }}
          # No probe uses /readyz, because while saves fail, this process has the only copy of the newest play.
          startupProbe: {httpGet: {path: /healthz, port: game}, periodSeconds: 1, failureThreshold: 300}
          readinessProbe: {httpGet: {path: /healthz, port: game}, periodSeconds: 5, timeoutSeconds: 3}
          livenessProbe: {httpGet: {path: /healthz, port: game}, periodSeconds: 10, timeoutSeconds: 3}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- if $onVolume }}
        - {name: data, persistentVolumeClaim: {claimName: {{ $name }}}}
        {{- end }}
        {{- with .configMap }}
        - {name: config, configMap: {name: {{ quote . }}}}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  selector: {{- $labels | nindent 4 }}
  ports:
    - {name: game, port: 7780, targetPort: game}
{{- if $onVolume }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
  # The volume is kept when the world is removed from the list, and when the release is uninstalled.
  annotations: {helm.sh/resource-policy: keep}
spec:
  accessModes: [ReadWriteOnce]
  {{- with $.Values.volume.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources: {requests: {storage: {{ quote $.Values.volume.size }}}}
{{- end }}
{{- end }}
