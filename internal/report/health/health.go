// Package health has the one list of what can be wrong with a server. The status, the host page, the metrics and the
// alarms of the log and the webhook all read that list. It does no I/O and has no goroutine.
package health

import (
	"cmp"
	"slices"
)

// A Level says how much a check's finding matters.
type Level int

const (
	// Problem needs the operator's attention, and fails `status --check`.
	Problem Level = iota
	// Notice is something that the operator should know, and may have chosen.
	Notice
)

// A Check is one thing that can be wrong.
type Check struct {
	Name  string // for scripts, so it never changes
	Level Level
	// Public names no path, address or setting, so a co-host may read it.
	Public string
	Advice string // unless the detail has its own
	// Label is the check's line in `status`, if it is not "Warning".
	Label string
	Alarm Alarm
	// find is nil for a check that the status command makes by itself.
	find func(State) []detail
}

// A detail is what a check has found. Without a text, it is told as the public sentence and the cause.
type detail struct{ cause, text, advice string }

// because finds nothing if cause is "".
func because(cause string) []detail { return when(cause != "", detail{cause: cause}) }

func when(condition bool, d detail) []detail {
	if condition {
		return []detail{d}
	}
	return nil
}

func eachOf(texts []string) (found []detail) {
	for _, text := range texts {
		found = append(found, detail{text: text})
	}
	return found
}

// A Finding is a problem or a notice, as the status has it. Pass it through Public before a co-host gets it.
type Finding struct {
	Check  string `json:"check" show:"readonly"`
	Text   string `json:"text" show:"readonly"`
	Advice string `json:"advice" show:"readonly"`
}

func (c Check) finding(d detail) Finding {
	text := cmp.Or(d.text, c.Public)
	if d.cause != "" {
		text += ": " + d.cause
	}
	return Finding{Check: c.Name, Text: text, Advice: cmp.Or(d.advice, c.Advice)}
}

// Named returns the zero Check for an unknown name.
func Named(name string) Check {
	if i := slices.IndexFunc(Checks, func(c Check) bool { return c.Name == name }); i >= 0 {
		return Checks[i]
	}
	return Check{}
}

// RunsOnServer is false for a check that only the status command can make.
func (c Check) RunsOnServer() bool { return c.find != nil }

// Fails reports whether the check finds anything. It needs RunsOnServer.
func (c Check) Fails(s State) bool { return len(c.find(s)) > 0 }

// Find runs the checks of one level.
func (s State) Find(level Level) (found []Finding) {
	for _, c := range Checks {
		if c.Level == level && c.RunsOnServer() {
			for _, d := range c.find(s) {
				found = append(found, c.finding(d))
			}
		}
	}
	return found
}

// Public returns findings as a co-host may read them.
func Public(found []Finding) (public []Finding) {
	for _, f := range found {
		public = append(public, Named(f.Check).PublicFinding())
	}
	return public
}

// PublicFinding is what a co-host is told when the check fails.
func (c Check) PublicFinding() Finding {
	return Finding{Check: c.Name, Text: c.Public, Advice: "ask the host to run `driftlandsd status --check`"}
}
