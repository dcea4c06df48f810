package game

import (
	"errors"
	"path/filepath"
	"slices"

	"driftlands/internal/drain"
	"driftlands/internal/game/script"
)

// maxReportedFailures is for one pack in one run.
const maxReportedFailures = 10

// reportFailure reports each place once in a run.
func (g *Game) reportFailure(p *packScript, err error) {
	if s := g.scripts.states[p.index]; isFirstAtItsPlace(&s.failedAt, err) {
		g.scripts.messages = append(g.scripts.messages, drain.ScriptMessage{Pack: string(p.prefix), Text: err.Error(), IsFailure: true})
	}
}

// isFirstAtItsPlace adds the place of an error to those that are known. It takes the folder out of that, because players may see it.
func isFirstAtItsPlace(known *[]string, err error) bool {
	place := err.Error()
	if failure, ok := errors.AsType[*script.Error](err); ok && failure.Place != "" {
		failure.Place = filepath.Base(failure.Place)
		place = failure.Place
	}
	if slices.Contains(*known, place) || len(*known) == maxReportedFailures {
		return false
	}
	*known = append(*known, place)
	return true
}
