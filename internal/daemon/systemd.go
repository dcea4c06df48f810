package daemon

import (
	"context"
	"time"

	systemd "github.com/coreos/go-systemd/v22/daemon"
)

// notifySystemd says that the process is ready, with a status for `systemctl status`. Until ctx
// ends, it then feeds any watchdog for as long as healthy reports true. Without systemd it does nothing.
func notifySystemd(ctx context.Context, status string, healthy func() bool) {
	_, _ = systemd.SdNotify(false, systemd.SdNotifyReady+"\nSTATUS="+status)
	timeout, _ := systemd.SdWatchdogEnabled(false)
	feed := time.Tick(timeout / 3)
	for {
		select {
		case <-ctx.Done():
			return
		case <-feed:
			if healthy() {
				_, _ = systemd.SdNotify(false, systemd.SdNotifyWatchdog)
			}
		}
	}
}

// notifyStopping tells systemd that the process has begun to stop.
func notifyStopping() { _, _ = systemd.SdNotify(false, systemd.SdNotifyStopping) }
