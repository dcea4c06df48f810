# Prometheus rules for a scrape job called driftlands.
groups:
  - name: driftlands
    rules:
      - alert: DriftlandsDown
        expr: up{job="driftlands"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: The server does not answer.}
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
