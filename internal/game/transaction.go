package game

import (
	"slices"

	"driftlands/internal/drain"
	"driftlands/internal/protocol"
)

// Every action is one transaction, so a rule may write and then refuse. Rows, cells and the runState roll back by
// themselves. A rule calls journalPlayer or onRollback before it changes anything else.

// runState is the state that a transaction saves by copying it. The copy shares its slices, so they are appended to
// or replaced, and never changed in place.
type runState struct {
	roster           roster    // its maps need onRollback
	downedPlayers    []*player // in the order in which they went down
	lastEnemyID      int64
	stopped          bool
	paused           bool
	lastUndoPosition int64 // in the activity log
	outcome          drain.Outcome
	toldAfterWelcome []drain.To[protocol.Event] // for the next drain
	scriptEvents     []*scriptEvent             // whose handlers have yet to run
}

// transact keeps all that rule has changed if it returns true, and otherwise none of it. Transactions nest.
func (g *Game) transact(rule func() (keep bool)) (kept bool) {
	before := g.runState
	defer func() {
		if !kept {
			g.runState = before
		}
	}()
	return g.tables.Transact(rule)
}

// perform applies an action in a transaction, which a refusal rolls back.
func (g *Game) perform(input Input) (result protocol.Result) {
	g.transact(func() bool {
		result = input.Action.apply(g, input.Connection)
		return result.Error == ""
	})
	return result
}

// An Interceptor wraps each transaction of a drain. With the tables' Failpoint, it lets a simulation fail
// an action halfway and see what is left.
type Interceptor func(perform func() protocol.Result) protocol.Result

// Intercept has every later action performed through interceptor.
func (g *Game) Intercept(interceptor Interceptor) { g.interceptor = interceptor }

// A formerPlayer is a player as they were before a change.
type formerPlayer struct {
	player *player
	before player
}

func (f formerPlayer) restore() { *f.player = f.before }

// journalPlayer lets a rollback take back the changes that are made to p from now on.
func (g *Game) journalPlayer(p *player) { g.playerJournal.Add(formerPlayer{p, *p}) }

// onRollback has revert called if the change that follows is rolled back.
func (g *Game) onRollback(revert func()) { g.revertJournal.Add(revert) }

// journalEntry makes the change to m[key] that follows part of the transaction.
func journalEntry[K comparable, V any](g *Game, m map[K]V, key K) {
	before, existed := m[key]
	g.onRollback(func() {
		if existed {
			m[key] = before
		} else {
			delete(m, key)
		}
	})
}

// without returns a copy of list that lacks item.
func without[V comparable](list []V, item V) []V {
	return slices.DeleteFunc(slices.Clone(list), func(other V) bool { return other == item })
}
