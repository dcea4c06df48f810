package game

import (
	"errors"
	"fmt"

	"driftlands/internal/drain"
	"driftlands/internal/game/script"
	"driftlands/internal/protocol"
)

// A handler that a player's command causes runs in that command's transaction, so it can refuse the command.
// All others run at the end of the drain: first those of events, and then the timers.

const (
	// startFuel is the price of running a handler at all, and failureFuel that of its stack trace.
	startFuel, failureFuel = 20, 200
)

// A scriptRunner is what a game needs to run handlers. No transaction rolls it back, because used fuel stays used.
type scriptRunner struct {
	Scripts
	states  []*packState    // by the pack's index; nil if the state cannot be read
	machine *script.Machine // nil unless scripts run
	places  placeIndex
	call    *scriptCall // nil between handlers

	usedFuel          int64 // in this drain
	fuelBeforeCommand int64
	heaviest          fuelUse // among the handlers of this command
	debts             map[playerKey]fuelDebt
	waiting           []waitingEvent

	messages []drain.ScriptMessage
}

type fuelUse struct {
	pack *packScript
	fuel int64
}

type waitingEvent struct {
	handler *handler
	event   *scriptEvent
}

func newScriptRunner(scripts *Scripts) scriptRunner {
	if scripts == nil {
		return scriptRunner{}
	}
	return scriptRunner{
		Scripts: *scripts,
		states:  make([]*packState, len(scripts.packs)),
		debts:   map[playerKey]fuelDebt{},
	}
}

// runHandler keeps the handler's writes unless it returns an error, which is a failure or holds a refusal.
func (g *Game) runHandler(h *handler, e *scriptEvent, mode script.Mode, fuel int64) (err error) {
	r := &g.scripts
	call := &scriptCall{Game: g, m: r.machine, state: r.states[h.pack.index], event: e}
	r.call = call
	defer func() { r.call = nil }()
	g.transact(func() bool {
		returned, used, failure := r.machine.Call(h.function, mode, fuel, eventClass.Of(""))
		r.usedFuel += startFuel + used
		if err = failure; err != nil {
			r.usedFuel += failureFuel
		} else if mode == script.Reading {
			err = verdictOf(h, returned)
		} else if e.name != migrateEvent { // its snapshot is the record of that
			call.recordMoves()
		}
		return err == nil
	})
	return err
}

// verdictOf turns what a guard has returned into an error.
func verdictOf(guard *handler, returned script.Value) error {
	if returned != script.None && returned.Type() != "string" {
		return script.ErrorIn(guard.function, fmt.Errorf("a guard returns text or None, and not a %s", returned.Type()))
	}
	text, err := textWithin(script.Args{returned}, 0, maxLineLength)
	switch {
	case err != nil:
		return script.ErrorIn(guard.function, err)
	case text == "":
		return nil
	}
	return refusal{protocol.Denied.With("%s", text)}
}

// A refusal ends a handler without being a failure.
type refusal struct{ result protocol.Result }

func (r refusal) Error() string { return r.result.Message }

func refusalIn(err error) (protocol.Result, bool) {
	r, ok := errors.AsType[refusal](err)
	return r.result, ok
}

var (
	scriptFailed = protocol.ScriptFailed.With("A script has failed, so that did nothing. The host can see why.")
	tooMuchFuel  = protocol.ScriptFailed.With("Scripts have tried to do too much, so that did nothing. The host can see why.")
	scriptsBusy  = protocol.RateLimited.With("The scripts are busy. Try again in a moment.")
)

// payingFuel runs a command, and adds the fuel that its handlers use to the player's debt. The operator's key is "".
func (g *Game) payingFuel(player playerKey, command func() protocol.Result) protocol.Result {
	r := &g.scripts
	r.fuelBeforeCommand = r.usedFuel
	r.heaviest = fuelUse{}
	result := command()
	if used := r.usedFuel - r.fuelBeforeCommand; used > 0 {
		r.debts[player] = r.debts[player].plus(used, g.drain(), playerFuelRate)
	}
	return result
}

// runForCommand runs a handler within payingFuel. It does nothing for a pack whose scripts are off.
func (g *Game) runForCommand(h *handler, e *scriptEvent, mode script.Mode) protocol.Result {
	r := &g.scripts
	if r.machine == nil || r.states[h.pack.index] == nil {
		return done
	}
	if g.isOutOfFuel(e.player) {
		return scriptsBusy
	}
	fuel, before := max(min(callFuel, drainFuel-r.usedFuel), 0), r.usedFuel
	err := g.runHandler(h, e, mode, fuel)
	if used := r.usedFuel - before; used > r.heaviest.fuel {
		r.heaviest = fuelUse{h.pack, used}
	}
	if result, isRefused := refusalIn(err); isRefused {
		return result
	}
	switch isCutShort := fuel < callFuel && errors.Is(err, script.ErrNoFuel); {
	case err == nil:
		return done
	case isCutShort && r.fuelBeforeCommand > 0: // by other commands
		return scriptsBusy
	case isCutShort:
		g.reportFailure(r.heaviest.pack, fmt.Errorf("the handlers of one command have together used up the limit of %d fuel", drainFuel))
		return tooMuchFuel
	}
	g.reportFailure(h.pack, err)
	return scriptFailed
}

// isOutOfFuel reports whether earlier commands have used up the player's share, or the drain's.
func (g *Game) isOutOfFuel(player playerKey) bool {
	return g.scripts.fuelBeforeCommand >= drainFuel || g.scripts.debts[player].at(g.drain(), playerFuelRate) > burstFuel
}

// spendFuel pays for work that a command does because of scripts, but outside a handler. It reports false if the command has to wait.
func (g *Game) spendFuel(player playerKey, fuel int64) bool {
	if fuel > 0 && g.isOutOfFuel(player) {
		return false
	}
	g.scripts.usedFuel += fuel
	return true
}

// runWithScripts runs the guards of a player's command, the command, and the handlers of its events.
func (g *Game) runWithScripts(c command, p *player) protocol.Result {
	if result := g.runGuards(c, p); !result.OK {
		return result
	}
	first := len(g.scriptEvents)
	result := c.run(g, p)
	caused := g.scriptEvents[first:]
	g.scriptEvents = g.scriptEvents[:first]
	if !result.OK {
		return result
	}
	for _, e := range caused {
		for _, h := range g.scripts.listeners[e.name] {
			if !h.wants(e.kind) {
				continue
			}
			// What has happened stands though a handler fails. But nothing else has happened in an interaction.
			if handled := g.runForCommand(h, e, script.Writing); !handled.OK && (handled != scriptFailed || e.name == interactEvent) {
				return handled
			}
		}
	}
	return result
}

func (g *Game) runGuards(c command, p *player) protocol.Result {
	guards := g.scripts.guards[c.name()]
	if guards == nil {
		return done
	}
	e := g.guardEvent(c, p)
	if e.structure != "" && !g.structures.Has(e.structure) {
		return done // the command refuses that, so no guard has to
	}
	for _, h := range guards {
		if !h.wants(e.kind) {
			continue
		}
		if result := g.runForCommand(h, e, script.Reading); !result.OK {
			return result
		}
	}
	return done
}

// hasFuelFor reports whether a timer or an event of a pack can have all the fuel of a handler now.
func (g *Game) hasFuelFor(s *packState, burst int64) bool {
	return g.scripts.usedFuel+callFuel <= drainFuel && s.debt.at(g.drain(), packFuelRate) <= burst
}

// runByItself runs a handler that no command has caused, and reports its failure.
func (g *Game) runByItself(h *handler, e *scriptEvent) error {
	s, before := g.scripts.states[h.pack.index], g.scripts.usedFuel
	err := g.runHandler(h, e, script.Writing, callFuel)
	s.debt = s.debt.plus(g.scripts.usedFuel-before, g.drain(), packFuelRate)
	if _, isRefused := refusalIn(err); err != nil && !isRefused {
		g.reportFailure(h.pack, err)
	}
	return err
}

var errEventsDropped = fmt.Errorf("events were dropped, because the limit of %d were waiting for fuel", maxWaitingEvents)

// finishScripts ends a drain.
func (g *Game) finishScripts() {
	r := &g.scripts
	for _, e := range g.scriptEvents {
		for _, h := range r.listeners[e.name] {
			if s := r.states[h.pack.index]; s != nil && s.waitingEvents == maxWaitingEvents {
				g.reportFailure(h.pack, errEventsDropped)
			} else if s != nil {
				s.waitingEvents++
				r.waiting = append(r.waiting, waitingEvent{h, e})
			}
		}
	}
	g.scriptEvents = nil
	var later []waitingEvent
	for _, w := range r.waiting {
		if s := r.states[w.handler.pack.index]; g.hasFuelFor(s, eventBurstFuel) {
			s.waitingEvents--
			_ = g.runByItself(w.handler, w.event) // there is no command to refuse
			continue
		}
		later = append(later, w)
		if g.stopped {
			g.reportFailure(w.handler.pack, errors.New("events were dropped, because they were still waiting for fuel at the stop"))
		}
	}
	r.waiting = later
	for s := range g.packStates {
		g.runTimers(s)
	}
	g.outcome.Scripts, r.messages = r.messages, nil
}
