worlds:
  - name: winter
    secret: winter
    args: [--max-players, 8]
  - name: "2027"
    storage: volume
    configMap: slow-tide
storage: postgres
database: {secret: database}
ingress: {host: play.example.org, tlsSecret: play}
metrics: true
