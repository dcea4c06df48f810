version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, misspell, nilerr, unconvert, unparam, wastedassign]
  exclusions:
    presets: [std-error-handling]
    rules:
      # The library closes the response of a WebSocket handshake.
      - linters: [bodyclose]
        source: "\\.Dial(Context)?\\("
  settings:
    staticcheck:
      dot-import-whitelist: [driftlands/e2e/harness]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
