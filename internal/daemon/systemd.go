package daemon

import (
	"context"
	"time"

	systemd "github.com/coreos/go-systemd/v22/daemon"
)

// NotifySystemd says that the process is ready, with a status for `systemctl status`. Until ctx
// ends, it then feeds any watchdog for as long as healthy reports true. Without systemd it does nothing.
func NotifySystemd(ctx context.Context, status string, healthy func() bool) {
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

// NotifyStopping tells systemd that the process has begun to stop.
func NotifyStopping() { _, _ = systemd.SdNotify(false, systemd.SdNotifyStopping) }
