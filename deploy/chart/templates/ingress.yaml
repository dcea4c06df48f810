{{- with .Values.ingress }}{{ if and .host $.Values.worlds }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ quote $.Release.Name }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - {hosts: [{{ quote .host }}], secretName: {{ quote .tlsSecret }}}
  {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          {{- range $.Values.worlds }}
          - path: /{{ .name }}
            pathType: Prefix
            backend: {service: {name: {{ include "driftlands.name" (dict "root" $ "world" .) }}, port: {name: game}}}
          {{- end }}
{{- end }}{{ end }}
