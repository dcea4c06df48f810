# Prometheus rules for a scrape job called driftlands.
# With several worlds, give each target a label called world, with the same value for a server and its standbys.
# The Helm chart adds that label.
groups:
  - name: driftlands
    rules:
      - alert: DriftlandsDown
        # A pod that is gone has no "up" series at all, and its replacement has another instance label.
        # So the second part finds a world that had a target in the last day and has none left.
        # The third part finds a job without any target.
        expr: |
          up{job="driftlands"} == 0
          or (
            group by (job, namespace, world) (max_over_time(up{job="driftlands"}[1d]))
            unless on (job, namespace, world) up{job="driftlands"}
          )
          or absent_over_time(up{job="driftlands"}[1d])
        for: 2m
        labels: {severity: critical}
        annotations: {summary: The server does not answer.}
      - alert: DriftlandsOnlyStandbys
        # Only a process that serves its world has driftlands_save_healthy.
        expr: |
          group by (job, namespace, world) (driftlands_standby == 1)
          unless on (job, namespace, world) driftlands_save_healthy
        for: 2m
        labels: {severity: critical}
        annotations: {summary: No server has the world. The log of a standby says what it waits for.}
      - alert: DriftlandsNotSaving
        expr: driftlands_oldest_unsaved_change_age_seconds > 30 or driftlands_save_healthy == 0
        for: 30s
        labels: {severity: critical}
        annotations: {summary: Play is not reaching the disk. driftlandsd status says why.}
      - alert: DriftlandsStalled
        expr: rate(driftlands_tick_duration_seconds_count[5m]) < 45
        for: 10m
        labels: {severity: warning}
        annotations: {summary: The loop does not keep up 50 ticks a second.}
      - alert: DriftlandsLoadedABackup
        expr: driftlands_loaded_backup == 1
        labels: {severity: warning}
        annotations: {summary: The save was damaged. Check the disk.}
      - alert: DriftlandsNoSnapshots
        expr: driftlands_history_healthy == 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: The history is getting no snapshots. driftlandsd status says why.}
      - alert: DriftlandsNoBackups
        expr: driftlands_backup_healthy == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: Play is not reaching the backups. driftlandsd status says why.}
      - alert: DriftlandsBackupsDiverged
        expr: driftlands_backup_diverged == 1
        labels: {severity: warning}
        annotations: {summary: The backups hold play that this world lacks. driftlandsd status --check says what to do.}
      - alert: DriftlandsCertificate
        expr: driftlands_certificate_healthy == 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: The certificate cannot be got or renewed. driftlandsd status says why.}
      - alert: DriftlandsRouter
        expr: driftlands_router_healthy == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: The router does not forward the port. driftlandsd status says why.}
