# On your own network: DRIFTLANDS_PUBLIC_URL=http://192.168.1.2:7780 docker compose -f deploy/compose.yaml up -d
# For HTTPS on port 443, see "Docker" in docs/host/terminal.md.
name: driftlands
services:
  driftlands:
    build: ..
    image: driftlandsd
    container_name: driftlands
    restart: unless-stopped
    stop_grace_period: 15s
    ports: ["${DRIFTLANDS_PUBLIC_PORT:-7780}:7780"]
    volumes: ["driftlands:/data"]
    environment:
      DRIFTLANDS_PUBLIC_URL: ${DRIFTLANDS_PUBLIC_URL:-}
      DRIFTLANDS_HTTPS: ${DRIFTLANDS_HTTPS:-}
      DRIFTLANDS_ACME_AGREE: ${DRIFTLANDS_ACME_AGREE:-}
      DRIFTLANDS_ACME_EMAIL: ${DRIFTLANDS_ACME_EMAIL:-}
      DRIFTLANDS_ACME_DIRECTORY: ${DRIFTLANDS_ACME_DIRECTORY:-}
      TZ: ${TZ:-}
      DRIFTLANDS_WEBHOOK: ${DRIFTLANDS_WEBHOOK:-}
      DRIFTLANDS_BACKUP_TO: ${DRIFTLANDS_BACKUP_TO:-}
      AWS_ENDPOINT_URL: ${AWS_ENDPOINT_URL:-}
      AWS_REGION: ${AWS_REGION:-}
      AWS_S3_ADDRESSING_STYLE: ${AWS_S3_ADDRESSING_STYLE:-}
      AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:-}
      AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:-}
    logging:
      driver: json-file
      options: {max-size: 10m, max-file: "3"}
    read_only: true
    tmpfs: ["/tmp:mode=1777"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
volumes:
  driftlands:
    name: driftlands
