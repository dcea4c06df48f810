package access

import (
	"errors"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"driftlands/internal/base/display"
)

// Restrictions are a player's ban and mute. Each holds until its time or, if that is 0, until it is lifted.
type Restrictions struct {
	Banned       bool      `json:"banned,omitzero"`
	BannedUntilT int64     `json:"bannedUntilT,omitzero" min:"0"`
	BanReason    BanReason `json:"banReason,omitzero"`
	Muted        bool      `json:"muted,omitzero"`
	MutedUntilT  int64     `json:"mutedUntilT,omitzero" min:"0"`
}

// A BanReason is what a banned player is told.
type BanReason string

// Check implements jsonfile.Checker.
func (r BanReason) Check() error {
	if utf8.RuneCountInString(string(r)) > 200 || strings.ContainsFunc(string(r), unicode.IsControl) {
		return errors.New("must be one line of at most 200 characters")
	}
	return nil
}

// at leaves out what has lapsed. The list itself keeps that, so a clock that is ahead for a while lifts nothing for good.
func (r Restrictions) at(now time.Time) Restrictions {
	if r.BannedUntilT != 0 && r.BannedUntilT <= now.Unix() {
		r.Unban()
	}
	if r.MutedUntilT != 0 && r.MutedUntilT <= now.Unix() {
		r.Unmute()
	}
	return r
}

// Ban takes the place of any earlier ban.
func (r *Restrictions) Ban(untilT int64, reason BanReason) {
	r.Banned = true
	r.BannedUntilT = untilT
	r.BanReason = reason
}

// Unban lifts the ban.
func (r *Restrictions) Unban() { *r = Restrictions{Muted: r.Muted, MutedUntilT: r.MutedUntilT} }

// Mute takes the place of any earlier mute.
func (r *Restrictions) Mute(untilT int64) {
	r.Muted = true
	r.MutedUntilT = untilT
}

// Unmute lifts the mute.
func (r *Restrictions) Unmute() {
	r.Muted = false
	r.MutedUntilT = 0
}

// add takes over each of the other's restrictions that lasts longer.
func (r *Restrictions) add(other Restrictions) {
	outlasts := func(untilT, ownUntilT int64) bool { return ownUntilT != 0 && (untilT == 0 || untilT > ownUntilT) }
	if other.Banned && (!r.Banned || outlasts(other.BannedUntilT, r.BannedUntilT)) {
		r.Ban(other.BannedUntilT, other.BanReason)
	}
	if other.Muted && (!r.Muted || outlasts(other.MutedUntilT, r.MutedUntilT)) {
		r.Mute(other.MutedUntilT)
	}
}

// BanMessage tells a banned player why and for how long. It is "" for a ban that has neither a reason nor an end.
func (r Restrictions) BanMessage(now time.Time) string {
	if r.BanReason == "" && r.BannedUntilT == 0 {
		return ""
	}
	message := "You are banned from this world " + howLong(r.BannedUntilT, now) + "."
	if r.BanReason != "" {
		message += " The reason: " + string(r.BanReason)
	}
	return message
}

// MuteMessage tells a muted player for how long.
func (r Restrictions) MuteMessage(now time.Time) string {
	return "You are muted " + howLong(r.MutedUntilT, now) + "."
}

func howLong(untilT int64, now time.Time) string {
	if untilT == 0 {
		return "until the host lifts that"
	}
	return "for " + display.Length(untilT-now.Unix())
}

// RestrictionsOf returns those that hold now.
func (l *List) RestrictionsOf(key string, now time.Time) Restrictions {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.doc.Players[key].at(now)
}

// Restrict changes a player's restrictions.
func (l *List) Restrict(key, name string, change func(*Restrictions)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.restrict(key, name, change)
}

func (l *List) restrict(key, name string, change func(*Restrictions)) {
	record := l.doc.Players[key]
	record.Name = name
	change(&record.Restrictions)
	l.doc.Players[key] = record
	l.unsaved = true
}
