package health

import (
	"cmp"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/report/webhook"
)

// An Alarm is what the webhook and the log are told when a check begins to fail, and when it passes again.
type Alarm struct {
	Begins, Ends webhook.Event // one without a Kind is not posted
	// PostsDetail is for a detail that players may read, as they may the webhook's channel.
	PostsDetail bool
	logging     logging
	// isPending, if it is set, reports that it is too early to say that the check passes again.
	isPending func(State) bool
}

type logging int

const (
	notLogged logging = iota // as where the part that fails writes its own lines
	asError
	asHourlyWarning
)

// Alarms tells the log and the webhook of what has changed. One goroutine at a time may use it.
type Alarms struct {
	log    zerolog.Logger
	post   func(webhook.Event)
	raised map[string]logLine // by check
	place  string             // of the backups, at the last Update
}

type logLine struct {
	text string
	at   time.Time
}

// NewAlarms returns alarms of which none is raised. post must not block.
func NewAlarms(log zerolog.Logger, post func(webhook.Event)) *Alarms {
	return &Alarms{log: log, post: post, raised: map[string]logLine{}}
}

// Update raises the alarm of each check that fails, and clears that of each check that passes again.
func (a *Alarms) Update(s State, now time.Time) {
	if _, isRaised := a.raised["backup"]; isRaised && s.Backup.Place != a.place {
		a.raised["backup"] = logLine{} // it stays raised, but nothing has been said of this place yet
	}
	a.place = s.Backup.Place
	for _, c := range Checks {
		if !c.RunsOnServer() {
			continue
		}
		if found := c.find(s); len(found) > 0 {
			a.raise(c, found[0], now)
		} else if c.Alarm.isPending == nil || !c.Alarm.isPending(s) {
			a.clear(c)
		}
	}
}

// raise posts once, and logs each new text. A new cause alone is not logged.
func (a *Alarms) raise(c Check, d detail, now time.Time) {
	last := a.raised[c.Name]
	wasRaised := last.text != ""
	finding := c.finding(d)
	if !wasRaised && c.Alarm.Begins.Kind != "" {
		event := c.Alarm.Begins
		if c.Alarm.PostsDetail {
			event.Detail = finding.Text
		}
		a.post(event)
	}

	text := cmp.Or(d.text, c.Public)
	switch {
	case c.Alarm.logging == asError && text != last.text:
		line := a.log.Error().Str("advice", finding.Advice)
		if d.cause != "" {
			line.Str(zerolog.ErrorFieldName, d.cause)
		}
		line.Msg(text)
	case c.Alarm.logging == asHourlyWarning && now.Sub(last.at) > time.Hour:
		a.log.Warn().Str("advice", finding.Advice).Msg(finding.Text)
	case wasRaised:
		return
	}
	a.raised[c.Name] = logLine{text, now}
}

func (a *Alarms) clear(c Check) {
	_, wasRaised := a.raised[c.Name]
	delete(a.raised, c.Name)
	ends := c.Alarm.Ends
	if !wasRaised || ends.Kind == "" {
		return
	}
	if c.Alarm.logging != notLogged {
		a.log.Info().Msg(ends.Sentence)
	}
	a.post(ends)
}
