{{- /* The parentheses allow for values without podMonitor, as helm upgrade --reuse-values can leave them. */}}
{{- if (.Values.podMonitor).enabled }}
{{- if not .Values.metrics }}{{ fail "podMonitor.enabled needs a port to scrape, so set metrics to true" }}{{ end }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ quote .Release.Name }}
  labels: {{ toJson .Values.podMonitor.labels }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: driftlands
      app.kubernetes.io/instance: {{ quote .Release.Name }}
  jobLabel: job
  podTargetLabels: [world]
  podMetricsEndpoints:
    - port: metrics
{{- end }}
