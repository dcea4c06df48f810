package backup

import (
	"context"
	"sync"
	"time"

	"driftlands/internal/base/parallel"
	"driftlands/internal/store/activity"
	"driftlands/internal/store/history"
)

const (
	// quickFull is how long a round waits for a full archive before it sends a light one.
	quickFull = 2 * time.Second
	// The pause after a failed full archive doubles from minFullPause to maxFullPause.
	minFullPause = time.Minute
	maxFullPause = 30 * time.Minute
)

// A fullWriter lets one full archive be written at a time, and pauses after a failure.
type fullWriter struct {
	running sync.WaitGroup

	mu        sync.Mutex
	isRunning bool
	pause     time.Duration // 0 unless the last attempt failed
	retryAt   time.Time
}

// begin reports whether a full archive may be written now. If so, the caller must call end.
func (w *fullWriter) begin() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.isRunning || time.Now().Before(w.retryAt) {
		return false
	}
	w.isRunning = true
	return true
}

func (w *fullWriter) end(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.isRunning = false
	w.pause = min(max(2*w.pause, minFullPause), maxFullPause)
	if err == nil {
		w.pause = 0
	}
	w.retryAt = time.Now().Add(w.pause)
}

// retryNow is for a place that has come back, because that may be all that the full archive lacked.
func (w *fullWriter) retryNow() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.retryAt = time.Time{}
}

// lacksFull reports whether the place has no full archive, or none since a restore or a change of the settings.
func (u *Uploader) lacksFull() bool {
	record := u.record()
	isOutdated := record.WasRestored || record.Settings != u.settingsHash()
	// While the world's disk fails, a new full archive might lack the history that the last one has.
	return record.Full == "" || isOutdated && !u.keepsFull && !u.seen.IsUnsaved
}

// isFullDue adds the full archive of each day of play to lacksFull.
func (u *Uploader) isFullDue() bool {
	day := func(n Name) string { return time.Unix(n.CreatedT, 0).Format(time.DateOnly) }
	last, _ := ParseName(u.record().Last)
	full, _ := ParseName(u.record().Full)
	isNewDay := last.Sequence > full.Sequence && day(last) != day(full)
	return u.lacksFull() || isNewDay && !u.seen.IsUnsaved
}

// sendFullIfQuick begins the full archive that the place lacks. It reports false unless that was written at once.
func (u *Uploader) sendFullIfQuick(ctx context.Context) (Archive, bool) {
	if !u.lacksFull() {
		return Archive{}, false
	}
	select {
	case archive, isWritten := <-u.startFull(ctx):
		return archive, isWritten
	case <-time.After(quickFull):
		return Archive{}, false
	}
}

// startFull begins a full archive of the world that the last round saw, unless one is under way or has just failed.
// The channel delivers the archive, or is closed without one.
func (u *Uploader) startFull(ctx context.Context) <-chan Archive {
	written := make(chan Archive, 1)
	if !u.full.begin() {
		close(written)
		return written
	}
	contents, err := u.nextContents(ctx)
	u.full.running.Go(func() {
		defer close(written)
		var archive Archive
		if err == nil {
			err = parallel.CatchBug(func() (err error) {
				archive, err = u.writeFull(ctx, contents)
				return err
			})
		}
		u.full.end(err)
		u.monitor.change(func() {
			u.monitor.fullProblem = err
			if err != nil {
				u.monitor.health.Failures++
			}
		})
		if err == nil {
			written <- archive
		}
	})
	return written
}

func (u *Uploader) writeFull(ctx context.Context, contents Contents) (Archive, error) {
	contents.Settings = u.Settings
	contents.Activity = &activity.Source{Log: u.Store.Activity(), Warn: func(err error) { u.Log.Warn().Msg(err.Error()) }}
	contents.OnHistoryLeftOut = func(err error) { u.Log.Warn().Err(err).Msg("this full archive has no history") }
	// A Reader may open the file without SQLite, and closing it then would drop the locks of this process's Snapshotter.
	if h, err := u.Store.History(ctx, history.Writer); err != nil {
		contents.OnHistoryLeftOut(err)
	} else {
		defer h.Close()
		contents.History = h
	}
	archive, err := u.write(ctx, contents)
	if err != nil {
		return archive, err
	}
	u.setRecord(ctx, func(r *placeRecord) {
		r.Full = archive.String()
		r.FullBytes = archive.Bytes
		r.Settings = u.settingsHash()
		r.WasRestored = false
	})
	return archive, nil
}
