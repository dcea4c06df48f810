# For promtool test rules. A series has one sample a minute: 1x9 is ten ones, and "stale" is a target that is removed.
rule_files: [../../deploy/alerts.yml]
evaluation_interval: 1m
tests:
  - name: a server does not answer
    interval: 1m
    input_series:
      - {series: 'up{job="driftlands", instance="a"}', values: 1x9 0x9}
      - {series: 'up{job="driftlands", instance="b"}', values: 1x19}
    alert_rule_test:
      - {alertname: DriftlandsDown, eval_time: 11m}
      - alertname: DriftlandsDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, job: driftlands, instance: a}
            exp_annotations: &down {summary: The server does not answer.}

  - name: the only pod disappears, and has no world label
    interval: 1m
    input_series:
      - {series: 'up{job="driftlands", instance="a"}', values: 1x9 stale}
    alert_rule_test:
      - {alertname: DriftlandsDown, eval_time: 11m}
      - alertname: DriftlandsDown
        eval_time: 12m
        exp_alerts: &wholeJob
          - {exp_labels: {severity: critical, job: driftlands}, exp_annotations: *down}
      - {alertname: DriftlandsDown, eval_time: 25h, exp_alerts: *wholeJob}

  - name: the pod of one of several worlds disappears, and is replaced after an hour
    interval: 1m
    input_series:
      - {series: 'up{job="driftlands", namespace="games", world="winter", instance="a"}', values: 1x9 stale}
      - {series: 'up{job="driftlands", namespace="games", world="winter", instance="b"}', values: _x70 1x9}
      - {series: 'up{job="driftlands", namespace="games", world="summer", instance="c"}', values: 1x79}
      - {series: 'up{job="driftlands", namespace="trial", world="winter", instance="d"}', values: 1x79}
    alert_rule_test:
      - alertname: DriftlandsDown
        eval_time: 12m
        exp_alerts: &winter
          - exp_labels: {severity: critical, job: driftlands, namespace: games, world: winter}
            exp_annotations: *down
      - {alertname: DriftlandsDown, eval_time: 69m, exp_alerts: *winter}
      - {alertname: DriftlandsDown, eval_time: 70m}

  - name: a pod is replaced within a minute
    interval: 1m
    input_series:
      - {series: 'up{job="driftlands", world="winter", instance="a"}', values: 1x9 stale}
      - {series: 'up{job="driftlands", world="winter", instance="b"}', values: _x11 1x9}
    alert_rule_test:
      - {alertname: DriftlandsDown, eval_time: 12m}
      - {alertname: DriftlandsDown, eval_time: 20m}

  - name: two worlds have a server and a standby, and one standby does not take over
    interval: 1m
    input_series:
      - {series: 'driftlands_standby{job="driftlands", world="winter", instance="a"}', values: 0x9 stale}
      - {series: 'driftlands_save_healthy{job="driftlands", world="winter", instance="a"}', values: 1x9 stale}
      - {series: 'driftlands_standby{job="driftlands", world="winter", instance="b"}', values: 1x19}
      - {series: 'driftlands_standby{job="driftlands", world="summer", instance="c"}', values: 0x19}
      - {series: 'driftlands_save_healthy{job="driftlands", world="summer", instance="c"}', values: 1x19}
      - {series: 'driftlands_standby{job="driftlands", world="summer", instance="d"}', values: 1x19}
    alert_rule_test:
      - {alertname: DriftlandsOnlyStandbys, eval_time: 9m}
      - alertname: DriftlandsOnlyStandbys
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, job: driftlands, world: winter}
            exp_annotations: {summary: No server has the world. The log of a standby says what it waits for.}

  - name: a standby takes over, without a world label
    interval: 1m
    input_series:
      - {series: 'driftlands_standby{job="driftlands", instance="a"}', values: 0x9 stale}
      - {series: 'driftlands_save_healthy{job="driftlands", instance="a"}', values: 1x9 stale}
      - {series: 'driftlands_standby{job="driftlands", instance="b"}', values: 1x10 0x9}
      - {series: 'driftlands_save_healthy{job="driftlands", instance="b"}', values: _x11 1x9}
    alert_rule_test:
      - {alertname: DriftlandsOnlyStandbys, eval_time: 9m}
      - {alertname: DriftlandsOnlyStandbys, eval_time: 12m}

  - name: backups fail for two minutes on one server, and for good on another
    interval: 1m
    input_series:
      - {series: 'driftlands_backup_healthy{job="driftlands", instance="a"}', values: 1x9 0x1 1x9}
      - {series: 'driftlands_backup_healthy{job="driftlands", instance="b"}', values: 1x9 0x11}
    alert_rule_test:
      - {alertname: DriftlandsNoBackups, eval_time: 11m}
      - {alertname: DriftlandsNoBackups, eval_time: 14m}
      - alertname: DriftlandsNoBackups
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, job: driftlands, instance: b}
            exp_annotations: {summary: Play is not reaching the backups. driftlandsd status says why.}

  - name: backups diverge, until the operator chooses
    interval: 1m
    input_series:
      - {series: 'driftlands_backup_diverged{job="driftlands", instance="a"}', values: 0x9 1x9 0x9}
    alert_rule_test:
      - {alertname: DriftlandsBackupsDiverged, eval_time: 9m}
      - alertname: DriftlandsBackupsDiverged
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: driftlands, instance: a}
            exp_annotations:
              summary: The backups hold play that this world lacks. driftlandsd status --check says what to do.
      - {alertname: DriftlandsBackupsDiverged, eval_time: 20m}
