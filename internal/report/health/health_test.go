package health

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/backup"
	"driftlands/internal/net/internet"
	"driftlands/internal/report/webhook"
	"driftlands/internal/table"
	"driftlands/internal/worlds"
)

func healthy() State {
	return State{Ticking: true, Backup: backup.Health{Place: "/place", LastSentT: 1}}
}

func TestEveryCheckHasANameOfItsOwnAndAPublicSentence(t *testing.T) {
	names := map[string]bool{"": true}
	for _, c := range Checks {
		if names[c.Name] || c.Public == "" {
			t.Errorf("%+v", c)
		}
		names[c.Name] = true
	}
}

func TestAHealthyServerHasNoFinding(t *testing.T) {
	if found := append(healthy().Find(Problem), healthy().Find(Notice)...); found != nil {
		t.Error(found)
	}
}

func TestAWarningOfTheStartIsAProblemOnlyIfSomeoneMustAct(t *testing.T) {
	s := healthy()
	s.StartWarnings = []worlds.Warning{
		{Text: "only a remark"},
		{Text: "a file is ignored", Advice: "move it"},
		{Text: "a pack is gone", Advice: "put it back", Finding: table.MissingPack},
	}
	got := fmt.Sprint(s.Find(Problem), s.Find(Notice))
	if got != "[{start a file is ignored move it}] [{missingPack a pack is gone put it back}]" {
		t.Error(got)
	}
}

func TestACoHostGetsNeitherTheDetailNorTheAdvice(t *testing.T) {
	for _, c := range Checks {
		public := Public([]Finding{{Check: c.Name, Text: "/secret", Advice: "/secret"}})[0]
		if public.Text != c.Public || strings.Contains(public.Advice, "secret") {
			t.Error(public)
		}
	}
}

func TestAnAlarmIsPostedAtItsBeginningAndItsEnd(t *testing.T) {
	var log strings.Builder
	var posts []string
	alarms := NewAlarms(zerolog.New(&log), func(e webhook.Event) { posts = append(posts, string(e.Kind)+e.Detail) })
	s, now := healthy(), time.Now()
	for _, step := range []struct {
		what     string
		change   func()
		posts    string
		logLines int
	}{
		{"backups fail", func() { s.Backup.Problem = "/place is full" }, "backupFailing", 1},
		{"for another cause", func() { s.Backup.Problem = "/place is gone" }, "", 0},
		{"a new place has no archive yet", func() { s.Backup = backup.Health{Place: "/new"} }, "", 0},
		{"it has one", func() { s.Backup.LastSentT = 1 }, "backupRecovered", 1},

		{"backups diverge", func() { s.Backup.Diverged = "they have diverged" }, "backupDiverged", 1},
		{"a minute later", func() { now = now.Add(time.Minute) }, "", 0},
		{"an hour later", func() { now = now.Add(time.Hour) }, "", 1},
		{"the operator has chosen", func() { s.Backup.Diverged = "" }, "", 0},

		{"the router refuses", func() { s.Internet.Router.Text = ": no" }, "routerFailing: no", 1},
		{"in other words", func() { s.Internet.Router.Text = ": never" }, "", 1},
		{"an answer is awaited", func() { s.Internet = internet.Health{IsPending: true} }, "", 0},
		{"the router agrees", func() { s.Internet.IsPending = false }, "routerRecovered", 1},
	} {
		log.Reset()
		posts = nil
		step.change()
		alarms.Update(s, now)
		alarms.Update(s, now)
		if strings.Join(posts, ",") != step.posts || strings.Count(log.String(), "\n") != step.logLines {
			t.Errorf("%s: posted %q, and logged %s", step.what, posts, &log)
		}
	}
}
