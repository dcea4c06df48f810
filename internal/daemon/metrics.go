package daemon

import (
	"slices"

	"driftlands/internal/report/health"
	"driftlands/internal/store/folder"
)

// addMetrics adds the metrics that are read at each scrape, from the run that is serving then.
func (d *daemon) addMetrics() {
	m := d.metrics
	state := func() health.State { return d.current.Load().state() }
	fails := func(checks ...string) func() float64 {
		return func() float64 {
			s := state()
			if slices.ContainsFunc(checks, func(name string) bool { return health.Named(name).Fails(s) }) {
				return 1
			}
			return 0
		}
	}
	passes := func(checks ...string) func() float64 {
		return func() float64 { return 1 - fails(checks...)() }
	}

	for _, check := range health.Checks {
		if check.RunsOnServer() {
			m.CheckGauge(check.Name, fails(check.Name))
		}
	}
	m.Gauge("save_healthy", "1 while saves succeed.", passes("saving"))
	m.Gauge("loaded_backup", "1 if the start had to load a previous save.", fails("loadedBackup"))
	m.Gauge("history_healthy", "1 while snapshots succeed.", passes("history"))
	m.Gauge("activity_healthy", "1 while the activity log is being written.", passes("activity"))
	m.Gauge("backup_enabled", "1 if the server has a place for backups.", passes("backupsOff"))
	m.Gauge("backup_healthy", "0 while backups are failing, and otherwise 1, even if they are off.", passes("backup"))
	m.Gauge("backup_diverged", "1 while the place has play that this world lacks.", fails("backupDiverged"))
	m.Gauge("router_healthy", "0 while --open-router cannot open the port, and otherwise 1.", passes("router"))
	m.Gauge("certificate_healthy", "0 while --https cannot get a certificate, or has one that is near its end, and otherwise 1.",
		passes("certificate", "certificateEnding"))

	m.Gauge("players_online", "The players who are connected.",
		func() float64 { return float64(d.current.Load().host.Online()) })
	m.Counter("received_bytes_total", "Bytes from WebSockets.", d.traffic.Received.Load)
	m.Counter("sent_bytes_total", "Bytes to WebSockets.", d.traffic.Sent.Load)
	m.Counter("save_written_bytes_total", "Bytes of saves that were written to the world's folder. It stays 0 with a database.",
		func() int64 {
			if world, isFolder := d.store.(*folder.World); isFolder {
				return world.WrittenBytes()
			}
			return 0
		})
	m.Gauge("oldest_unsaved_change_age_seconds", "The age of the oldest change that is not on disk, or 0.",
		func() float64 { return float64(state().UnsavedMs) / 1000 })
	m.Gauge("history_bytes", "The size of the history.",
		func() float64 { return float64(state().History.Bytes) })
	m.Counter("history_snapshots_total", "Automatic snapshots that were made.",
		func() int64 { return state().History.Made })
	m.Counter("history_failures_total", "Automatic snapshots that failed.",
		func() int64 { return state().History.Failures })
	m.Counter("activity_entries_total", "Entries that were written to the activity log.",
		func() int64 { return state().Activity.Written })
	m.Gauge("backup_unsent_age_seconds", "The age of the oldest play that no archive has.",
		func() float64 { return float64(state().Backup.UnsentMs) / 1000 })
	m.Counter("backup_archives_total", "Archives that the server has written.",
		func() int64 { return state().Backup.Made })
	m.Counter("backup_failures_total", "Attempts to back up that failed.",
		func() int64 { return state().Backup.Failures })
	m.Counter("backup_sent_bytes_total", "Bytes of archives that the server has written.",
		func() int64 { return state().Backup.SentBytes })
	m.Gauge("certificate_expiry_timestamp_seconds", "When the certificate of --https ends, or 0 without one.",
		func() float64 { return float64(state().Internet.CertificateEndsT) })
	m.Counter("certificates_obtained_total", "Certificates that --https has got.",
		func() int64 { return state().Internet.Obtained })
	m.Gauge("address_change_timestamp_seconds", "When the server last left a public IP address, or 0.",
		func() float64 { return float64(state().Internet.ChangedT) })
}
