package daemon

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"driftlands/internal/config"
)

// watchPeriod is how often --watch looks at the files. Polling works with every editor, file system and container mount.
const watchPeriod = 200 * time.Millisecond

// watchFiles reloads when the files differ from those last tried, and have stopped changing.
func (d *daemon) watchFiles(ctx context.Context, tried string) {
	d.log.Info().Msg("watching the packs, the content and the settings")
	previous := tried
	for d.pause(watchPeriod) && ctx.Err() == nil {
		r := d.current.Load()
		if r == nil {
			continue
		}
		files := r.Fingerprint()
		if files != tried && files == previous && r.reloadChangedFiles(ctx) {
			tried = files
		}
		previous = files
	}
}

// reloadChangedFiles logs the outcome. It returns false if it has to wait for another reload or a restore.
func (r *run) reloadChangedFiles(ctx context.Context) bool {
	log := r.daemon.log
	result, err := r.Reload(ctx)
	if errors.Is(err, errChangeUnderWay) || errors.Is(err, errJustChanged) {
		return false
	}
	if err != nil {
		for line := range strings.Lines(err.Error()) {
			line = strings.TrimSpace(line)
			log.Error().Msg(line)
			if strings.Contains(line, ".star") { // a mistake in another file may quote a secret
				r.host.TellEveryone(notReloaded(r.Settings, line))
			}
		}
		return true
	}
	log.Info().Msg("a file changed, and the world was reloaded")
	if len(result.NeedsRestart) > 0 {
		log.Warn().Strs("settings", result.NeedsRestart).Msg("these take effect only after a restart")
	}
	return true
}

// notReloaded returns a mistake for the players, without the path of the packs folder.
func notReloaded(settings config.Settings, mistake string) string {
	return "Not reloaded: " + strings.ReplaceAll(mistake, settings.PackSource().Dir+string(filepath.Separator), "")
}
