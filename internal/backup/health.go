package backup

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"driftlands/internal/base/display"
)

// slowAfter is how long a round of the Uploader can take before the place counts as failing.
const slowAfter = 30 * time.Second

// Health is how the backups to one place have gone.
type Health struct {
	Place   string `json:"place"` // "" while backups are off
	Problem string `json:"problem"`
	// Diverged describes the archives in the place that hold play that this world lacks, or is "".
	Diverged  string `json:"diverged"`
	LastSentT int64  `json:"lastSentT" show:"readonly"` // 0 if the place has no archive from this installation
	UnsentMs  int64  `json:"unsentMs" show:"readonly"`  // the age of the oldest play that the place lacks
	Made      int64  `json:"made" show:"readonly"`
	Failures  int64  `json:"failures" show:"readonly"`
	SentBytes int64  `json:"sentBytes" show:"readonly"`
}

// A Monitor holds the health of the backups to one place. It outlasts the Uploader of a run, so a problem stays in
// sight until the next Uploader has seen it end. Its mutex is never held during I/O.
type Monitor struct {
	mu           sync.Mutex
	health       Health
	roundBegan   time.Time // zero once a round has ended
	unsentSince  time.Time // zero while the place has everything
	roundProblem error
	fullProblem  error     // of the last full archive
	foreign      []Archive // those that the world did not supersede at the last listing, newest first
}

// A runMonitor is one Uploader's use of a Monitor, whose mutex guards it.
type runMonitor struct {
	*Monitor
	// lastPlayDrain is the last drain in which anything but the tide or the clock changed the save.
	lastPlayDrain int64
	interrupted   <-chan struct{}
}

// change does nothing once the Uploader has been interrupted, because its errors then say nothing of the place.
func (m *runMonitor) change(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	select {
	case <-m.interrupted:
	default:
		change()
	}
}

func (m *runMonitor) hasPlayAfter(drain int64) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.lastPlayDrain > drain
}

// NotePlay takes each drain in which anything but the tide or the clock changed the save, before a round can see
// that drain. It waits for nothing. A nil Uploader ignores it.
func (u *Uploader) NotePlay(drain int64, now time.Time) {
	if u == nil {
		return
	}
	m := &u.monitor
	m.change(func() {
		m.lastPlayDrain = drain
		m.unsentSince = cmp.Or(m.unsentSince, now)
	})
}

// HasEverything reports whether the place has all play that was noted. A nil Uploader has none.
func (u *Uploader) HasEverything() bool {
	if u == nil {
		return false
	}
	m := &u.monitor
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.unsentSince.IsZero() && m.health.LastSentT != 0
}

// Health may be called by any goroutine. A nil Uploader stands for backups that are off.
func (u *Uploader) Health() Health {
	if u == nil {
		return Health{}
	}
	m := &u.monitor
	m.mu.Lock()
	defer m.mu.Unlock()
	health := m.health
	health.Place = u.Place.String()
	if !m.unsentSince.IsZero() {
		health.UnsentMs = time.Since(m.unsentSince).Milliseconds()
	}
	switch {
	case !m.roundBegan.IsZero() && time.Since(m.roundBegan) > slowAfter:
		health.Problem = fmt.Sprintf("%s is very slow, or does not answer", u.Place)
	case m.roundProblem != nil:
		health.Problem = m.roundProblem.Error()
	case m.fullProblem != nil:
		health.Problem = "the full archive was not written: " + m.fullProblem.Error()
	}
	// The operator may have chosen since the listing.
	for _, a := range m.foreign {
		if !u.Tracker.current.Load().Supersedes(a.Name) {
			health.Diverged = fmt.Sprintf("the backups in %s have diverged: the branch %s, last written at %s, "+
				"has play that this world lacks", u.Place, a.Branch, display.Time(a.CreatedT))
			break
		}
	}
	return health
}

// DivergedAdvice is what the operator can do about Health.Diverged.
const DivergedAdvice = "see the branches with `driftlandsd backup list`. To go on with this world, run " +
	"`driftlandsd backup keep`. To take the other, stop the server and run `driftlandsd backup restore --replace --branch ID`"
