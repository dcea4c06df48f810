package game

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"driftlands/internal/drain"
	"driftlands/internal/game/content"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

// A Stage drives a game for a scenario, under a fake clock, and keeps what comes out of it. It knows a player by a
// short name. Each action takes one drain. The zero value is ready for Start.
type Stage struct {
	game        *Game
	now         int64
	view        table.View
	joins       int
	connections map[string]protocol.ConnectionID
	events      []protocol.Event
	activity    []drain.Entry
	messages    []drain.ScriptMessage
}

func keyOf(who string) playerKey { return playerKey(fmt.Sprintf("%032x", who)) }

// Key returns the key of a player whose name has up to 16 bytes.
func (*Stage) Key(who string) string { return string(keyOf(who)) }

// Start begins a run of a game that was loaded at the time now.
func (s *Stage) Start(g *Game, now int64) error {
	s.game, s.now = g, now
	s.connections = map[string]protocol.ConnectionID{}
	_, err := g.StartScripts()
	s.view = g.tables.Commit().View
	return err
}

// Stop ends the run, and returns its time. View then has what a server would save.
func (s *Stage) Stop() (now int64) {
	s.step(Input{Action: Stop{}})
	return s.now
}

// View returns the rows after the last drain.
func (s *Stage) View() table.View { return s.view }

// Events returns those of all runs. A private line has its Player.
func (s *Stage) Events() []protocol.Event { return s.events }

// Messages returns the scripts' failures, or else their prints.
func (s *Stage) Messages(failures bool) (texts []string) {
	for _, m := range s.messages {
		if m.IsFailure == failures {
			texts = append(texts, m.Text)
		}
	}
	return texts
}

// ForgetMessages drops what Messages returns.
func (s *Stage) ForgetMessages(failures bool) {
	s.messages = slices.DeleteFunc(s.messages, func(m drain.ScriptMessage) bool { return m.IsFailure == failures })
}

func (s *Stage) step(batch ...Input) (drain.Outcome, table.Commit) {
	outcome := s.game.Step(s.now, batch)
	commit := s.game.tables.Commit()
	s.view = commit.View
	s.keep(outcome)
	return outcome, commit
}

func (s *Stage) keep(outcome drain.Outcome) {
	s.events = append(s.events, outcome.Events...)
	for _, told := range outcome.Told {
		told.Message.Player, _, _ = strings.Cut(string(told.Connection), "/")
		s.events = append(s.events, told.Message)
	}
	s.activity = append(s.activity, outcome.Activity...)
	s.messages = append(s.messages, outcome.Scripts...)
}

func (s *Stage) resultOf(from protocol.ConnectionID, action Action) protocol.Result {
	outcome, _ := s.step(Input{Connection: from, Seq: 1, Action: action})
	if len(outcome.Results) == 0 {
		return protocol.NotFound.With("that player is not online, and has to join first")
	}
	return outcome.Results[0].Message
}

// Join connects a player, or returns why not.
func (s *Stage) Join(who, name string) (refusal string) {
	s.joins++
	id := protocol.ConnectionID(fmt.Sprint(keyOf(who), "/", s.joins))
	outcome, _ := s.step(Input{Connection: id, Action: Join{Player: s.Key(who), Name: name}})
	if len(outcome.Welcomed) == 0 {
		return outcome.Closed[0].Message.Reason
	}
	s.connections[who] = id
	return ""
}

// Leave disconnects a player.
func (s *Stage) Leave(who string) {
	s.step(Input{Connection: s.connections[who], Action: Leave{}})
	delete(s.connections, who)
}

// Command sends a message of the protocol.
func (s *Stage) Command(who, kind string, message []byte) protocol.Result {
	return s.resultOf(s.connections[who], Decode(kind, message))
}

// Run runs an operator's command of a pack.
func (s *Stage) Run(name, text string) protocol.Result {
	return s.resultOf("", RunCommand{name, text, new([]string)})
}

// Give puts items in the bag of a player who has joined.
func (s *Stage) Give(who, item string, count int64) error {
	g := s.game
	if err := s.CheckItem(item); err != nil {
		return err
	}
	if g.content.Items[g.resolve(savedID(item))].Gear != nil {
		result := s.resultOf("", Give{Player: s.Key(who), Item: item, Count: count, By: "operator"})
		return errorUnless(result.OK, result.Message)
	}
	fits := g.addToBag(keyOf(who), stack{ItemID: savedID(item), Count: count})
	s.step()
	return errorUnless(fits, "the bag has no room for that")
}

// CheckItem fails for an item that the content lacks.
func (s *Stage) CheckItem(item string) error {
	return checkDefined(s.game.content, "item", s.game.content.Items, item)
}

// Tile returns where a player who has joined stands.
func (s *Stage) Tile(who string) content.Tile { return s.game.roster.byKey[keyOf(who)].at.tile() }

// Teleport moves a player who has joined.
func (s *Stage) Teleport(who string, to content.Tile) error {
	if !s.game.canTeleportTo(to) {
		return fmt.Errorf("nobody can stand at %d,%d", to.X, to.Y)
	}
	s.putAt(who, centreOf(to))
	return nil
}

func (s *Stage) putAt(who string, at point) {
	p := s.game.roster.byKey[keyOf(who)]
	p.at = at
	s.game.setLand(p, s.game.landAt(at.tile()))
	s.step()
}

// Undo reverses all that a player has done, and returns what its report says is skipped.
func (s *Stage) Undo(who string) (skipped []string, result protocol.Result) {
	undo := s.planUndo(who, 0, math.MaxInt64)
	result = s.resultOf("", undo)
	return undo.Report.Skipped, result
}

// planUndo does what the admin command does, with the log in memory.
func (s *Stage) planUndo(who string, sinceT, untilT int64) Undo {
	undo := Undo{By: "operator", Report: new(UndoReport)}
	for _, branch := range LogBranchesIn(s.view) {
		undo.Position = max(undo.Position, branch.To)
	}
	log := slices.DeleteFunc(slices.Clone(s.activity), func(e drain.Entry) bool { return e.Action == drain.Said })
	first := len(log)
	for next := undo.Position; first > 0 && log[first-1].Position == next && log[first-1].T >= sinceT; next-- {
		first--
	}
	undo.Plan = NewUndoPlan(s.view, s.Key(who), untilT)
	for _, e := range log[first:] {
		undo.Plan.Add(e)
	}
	undo.Plan.Finish()
	return undo
}

const (
	maxSettlingDrains = 1000
	// fullyPlayedSecs of a wait have all their drains, for cooldowns, walking and enemies.
	fullyPlayedSecs = 60
)

// Settle forgives all fuel that has been used, and runs drains until no handler is waiting.
func (s *Stage) Settle() error {
	g := s.game
	for range maxSettlingDrains {
		clear(g.scripts.debts)
		for state := range g.packStates {
			state.debt = fuelDebt{}
		}
		if len(g.scripts.waiting)+len(g.scripts.messages)+len(g.toldAfterWelcome) == 0 && g.nextTimerT() > g.t {
			return nil
		}
		s.step()
	}
	return errors.New("the timers never come to rest; does one set itself again after 0 seconds?")
}

// Wait lets time pass, and stops for each timer and each change of the tide.
func (s *Stage) Wait(secs int64) error {
	for start := s.now; s.now < start+secs; {
		next := s.now + 1
		if s.now-start < fullyPlayedSecs {
			for range protocol.TickRate - 1 {
				s.step()
			}
		} else {
			next = max(next, min(start+secs, s.game.nextTimerT(), s.game.nextTideT()))
		}
		s.now = next
		s.step()
		if err := s.Settle(); err != nil {
			return err
		}
	}
	return nil
}

func (g *Game) nextTimerT() int64 {
	t := int64(math.MaxInt64)
	for state := range g.packStates {
		t = min(t, state.queue.firstT)
	}
	return t
}

func (g *Game) nextTideT() int64 {
	times := []int64{math.MaxInt64}
	for _, row := range g.lands.All() {
		times = append(times, row.DepartsT, row.DepartsT-g.options.Tide.WarningSecs)
	}
	for _, row := range g.upcoming.All() {
		times = append(times, row.ArrivesT)
	}
	return slices.Min(slices.DeleteFunc(times, func(t int64) bool { return t <= g.t }))
}
