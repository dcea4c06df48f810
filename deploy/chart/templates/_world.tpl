{{/* Except for driftlands.literal, these templates take a dict: root is the top context, and world is an entry of worlds. */}}

{{- define "driftlands.name" -}}
{{- $name := printf "%s-%s" .root.Release.Name .world.name -}}
{{- if gt (len $name) 63 }}{{ fail (printf "%s is longer than the 63 characters of a Service's name" $name) }}{{ end -}}
{{- $name -}}
{{- end }}

{{- define "driftlands.storage" -}}
{{- .world.storage | default .root.Values.storage -}}
{{- end }}

{{- define "driftlands.labels" -}}
app.kubernetes.io/name: driftlands
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/component: {{ .world.name | quote }}
{{- end }}

{{/* Quotes a value and escapes each $, so that Kubernetes does not expand $(NAME) in the value. */}}
{{- define "driftlands.literal" -}}
{{- . | toString | replace "$" "$$" | quote -}}
{{- end }}

{{/* Settings are passed as environment variables, so that a command run with kubectl exec has them too. */}}
{{- define "driftlands.container" -}}
{{- $values := .root.Values -}}
{{- $onVolume := eq (include "driftlands.storage" .) "volume" -}}
image: {{ $values.image | quote }}
env:
  - {name: DRIFTLANDS_DATA_DIR, value: /data}
  - {name: DRIFTLANDS_WORLD, value: {{ include "driftlands.literal" (.world.world | default .world.name) }}}
  - {name: DRIFTLANDS_LISTEN, value: ":7780"}
  - {name: DRIFTLANDS_ADMIN_LISTEN, value: {{ ternary ":7781" "127.0.0.1:7781" $values.metrics | quote }}}
  - {name: DRIFTLANDS_STOP_TIMEOUT, value: {{ printf "%ds" (int $values.stopTimeoutSeconds) }}}
  {{- with $values.ingress }}{{ if .host }}
  - {name: DRIFTLANDS_BASE_PATH, value: /{{ $.world.name }}}
  - {name: DRIFTLANDS_PUBLIC_URL, value: "http{{ if or .tlsSecret .https }}s{{ end }}://{{ .host }}/{{ $.world.name }}/"}
  - {name: DRIFTLANDS_TRUSTED_PROXIES, value: {{ join "," .trustedProxies | quote }}}
  {{- end }}{{ end }}
  {{- if not $onVolume }}
  {{- $url := required (printf "the world %s is on postgres, so set database.url" .world.name) $values.database.url }}
  {{- if regexMatch "://[^/@]*:.*@|password=" $url }}{{ fail "take the password out of database.url, and name a Secret with it as database.secret" }}{{ end }}
  - {name: DRIFTLANDS_STORE, value: {{ include "driftlands.literal" $url }}}
  {{- with $values.database.secret }}
  - name: PGPASSWORD
    valueFrom: {secretKeyRef: {name: {{ quote . }}, key: password}}
  {{- end }}
  {{- end }}
  {{- with .world.secret }}{{ range $key := list "invite" "webhook" "adminToken" "backupTo" }}
  - name: DRIFTLANDS_{{ snakecase $key | upper }}
    valueFrom: {secretKeyRef: {name: {{ quote $.world.secret }}, key: {{ $key }}, optional: true}}
  {{- end }}{{ end }}
  {{- with .world.secret }}{{ range $key := list "awsEndpointUrl" "awsRegion" "awsS3AddressingStyle" "awsAccessKeyId" "awsSecretAccessKey" }}
  - name: {{ snakecase $key | upper }}
    valueFrom: {secretKeyRef: {name: {{ quote $.world.secret }}, key: {{ $key }}, optional: true}}
  {{- end }}{{ end }}
  {{- if .world.configMap }}
  - {name: DRIFTLANDS_CONFIG_DIR, value: /config}
  {{- end }}
volumeMounts:
  - {name: tmp, mountPath: /tmp}
  {{- if $onVolume }}
  - {name: data, mountPath: /data}
  {{- end }}
  {{- if .world.configMap }}
  - {name: config, mountPath: /config, readOnly: true}
  {{- end }}
resources: {{ .world.resources | default $values.resources | toJson }}
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}
{{- end }}
