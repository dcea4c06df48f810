package host

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/client"
	"driftlands/internal/game"
	gamenet "driftlands/internal/net"
	"driftlands/internal/protocol"
)

var playerNames = []string{"Ada", "Bo", "Cy", "Di"}

// commandKinds lists every command of the game, and repeats some to make them more likely. A command
// that randomFields does not know never succeeds, which fails the simulation.
var commandKinds = append(game.CommandNames(),
	"move", "move", "harvest", "attack", "craft", "equip", "store", "store", "take", "place", "demolish")

// The witness is a client that rejoins in every drain, so there is always a fresh welcome to compare
// the other clients' mirrors with.
const witnessKey = "0000000000000000000000000000beef"

// clients are the connections of one run.
type clients struct {
	peers         []*peer
	witness       *client.Mirror  // the witness's mirror
	witnessTables protocol.Tables // the tables of that mirror
	sent          []sentCommand   // the commands of this drain; a command's seq is its index plus one
	joinedOrLeft  bool            // someone joined or left in this drain
	stopping      bool
	motionByDrain map[int64]map[string]jsontext.Value // as the witness had it
}

type peer struct {
	*gamenet.Outbox
	mirror    *client.Mirror
	left      bool
	isCompact bool
}

type sentCommand struct {
	sender *peer
	kind   string
	fields client.Fields
	result *protocol.Result
}

func (s *sim) push(p *peer, seq int, action game.Action) {
	s.host.queue.Push(p.ID, game.Input{Connection: p.ID, Seq: int64(seq), Action: action})
}

func (s *sim) connect(join game.Join) {
	isCompact := join.Player != witnessKey && s.tally["drains"]%2 == 0
	p := &peer{Outbox: s.host.clients.Open(join.Player, isCompact), isCompact: isCompact}
	s.peers = append(s.peers, p)
	s.push(p, 0, join)
}

// queueInputs queues the clients' random joins, leaves and commands for one drain.
func (s *sim) queueInputs() {
	s.sent = nil
	s.joinedOrLeft = s.drain == 0
	s.connect(game.Join{Player: witnessKey, Name: "Witness"})
	for range pick(s.rng, []int{1, 1, 1, 3, 6}) {
		// A connection's commands are read only after its welcome.
		players := slices.DeleteFunc(slices.Clone(s.peers), func(p *peer) bool {
			return p.Player == witnessKey || p.mirror == nil
		})
		switch p := pick(s.rng, players); {
		case p == nil, s.oneIn(4 * len(players)):
			s.join(p)
		case s.oneIn(40):
			p.left, s.joinedOrLeft = true, true
			s.push(p, 0, game.Leave{})
		default:
			s.command(p)
		}
	}
}

// join connects a random player. Sometimes that is a takeover, a resume or a change of name.
func (s *sim) join(other *peer) {
	hello := helloFor(pick(s.rng, playerNames))
	if s.oneIn(8) {
		hello.Name = pick(s.rng, []string{"", "ADA", "\"\\🐚", "Eve"})
	}
	if other != nil && s.oneIn(4) {
		hello.Resume = other.ID
	}
	if key, err := s.host.admit(hello, "", s.monotonic); err == nil {
		s.joinedOrLeft = true
		s.connect(game.Join{Player: key, Name: hello.Name, Resume: hello.Resume})
	}
}

func (s *sim) command(p *peer) {
	kind := pick(s.rng, commandKinds)
	if s.content.scripts != nil && s.oneIn(4) {
		kind = pick(s.rng, []string{"interact", "interact", "answer", "say", "say", "place"})
	}
	fields := s.randomFields(kind, p.Player)
	if s.oneIn(12) {
		fields[pick(s.rng, append(sortedKeys(fields), "extra"))] = pick(s.rng,
			[]any{nil, -1, 0, 1.5, int64(1 << 53), "", "1", "s1", "wood", "__proto__", []int{}})
	}
	s.sent = append(s.sent, sentCommand{sender: p, kind: kind, fields: fields})
	fields["type"], fields["seq"] = kind, len(s.sent)
	message := jsonfile.Encode(fields)
	if move, isMove := protocol.ParsePlainMove(message); isMove {
		s.push(p, len(s.sent), moveAction(move))
	} else {
		s.push(p, len(s.sent), game.Decode(kind, message))
	}
}

// randomFields returns fields that give a command a fair chance of succeeding.
func (s *sim) randomFields(kind, player string) client.Fields {
	rng, world, witnessTables := s.rng, s.state.Tables, s.witnessTables
	bag, container := world.Carries[player], pick(rng, sortedKeys(world.SharedStorage))
	selection := func(from []stack) client.Fields {
		chosen := pick(rng, from)
		if chosen.Count > 1 && !s.oneIn(4) {
			chosen.Count = 1 + rng.Int64N(min(chosen.Count+1, 12))
		}
		return client.Fields{"itemId": chosen.ItemID, "count": chosen.Count, "instanceTag": chosen.Tag}
	}
	switch kind {
	case "move":
		return pick(
			rng,
			[]client.Fields{
				{"dx": 1, "dy": 0},
				{"dx": -1, "dy": 0},
				{"dx": 0, "dy": 0},
				{"dx": rng.IntN(201) - 100, "dy": rng.IntN(201) - 100},
			},
		)
	case "harvest":
		var land struct {
			Docking string `json:"docking"`
		}
		if s.witness != nil {
			s.witness.Row("lands", pick(rng, sortedKeys(witnessTables["lands"])), &land)
		}
		return client.Fields{"docking": land.Docking, "nodeId": fmt.Sprint("n", 1+rng.IntN(4))}
	case "craft":
		known := pick(rng, sortedKeys(world.KnownRecipes))
		return client.Fields{
			"recipeId": pick(rng, []string{"stone_axe", "stone_pick", "rope", "plank", "fiber_vest", known}),
			"count":    pick(rng, []int{1, 1, 1, 3}),
		}
	case "repair", "equip", "unequip":
		return client.Fields{"instanceTag": pick(rng, append(bag.tags(), bag.Equipment...))}
	case "store", "take", "discard":
		if kind == "take" {
			bag = world.SharedStorage[container]
		}
		fields := selection(bag.Stacks)
		if kind != "discard" {
			fields["container"] = container
		}
		return fields
	case "place":
		id := pick(rng, []string{"chest", "wall", "floor", string(pick(rng, sortedKeys(smallContent().Structures)))})
		return client.Fields{"structureId": id, "x": rng.IntN(6) - 2, "y": rng.IntN(5) - 2, "rotation": rng.IntN(4)}
	case "say":
		return client.Fields{"text": pick(rng, []string{"hello", "/shop", "/shop", "/gift", "/gift", "/rob", "/rob", "/spin"})}
	case "answer":
		return s.randomAnswer(player)
	case "demolish", "interact":
		return client.Fields{"instanceId": pick(rng, sortedKeys(world.Structures))}
	case "attack":
		target, _ := strconv.Atoi(pick(rng, sortedKeys(witnessTables["enemies"])))
		return client.Fields{"target": target}
	case "revive":
		keys := sortedKeys(witnessTables["sessionActors"])
		if i := slices.IndexFunc(keys, func(key string) bool {
			return bytes.Contains(witnessTables["sessionActors"][key], []byte("downed"))
		}); i >= 0 {
			keys = keys[i : i+1]
		}
		return client.Fields{"player": pick(rng, keys)}
	case "use":
		return client.Fields{"itemId": pick(rng, []string{"berries", "berries", "crab_meat", "wood"})}
	}
	return client.Fields{}
}

// receive reads every outbox as a connection would, and returns the drain's events.
func (s *sim) receive() (events []protocol.Event) {
	s.peers = slices.DeleteFunc(s.peers, func(p *peer) bool {
		for outgoing, ok := p.Take(); ok; outgoing, ok = p.Take() {
			if outgoing.Close.Code != 0 {
				s.tally[fmt.Sprint("close: ", outgoing.Close.Code)]++
				p.left = true
				break
			}
			tick := s.read(p, outgoing)
			if p.Player == witnessKey {
				events = append(events, tick.Events...)
			}
		}
		if p.left {
			s.host.clients.Release(p.Outbox)
		}
		return p.left
	})
	return events
}

func (s *sim) read(p *peer, outgoing gamenet.Outgoing) (tick protocol.Tick) {
	var err error
	if outgoing.Welcome != nil {
		var message bytes.Buffer
		check(s.t, outgoing.Welcome.Stream(&message))
		p.mirror, err = client.NewMirror(message.Bytes())
		if p.Player == witnessKey {
			s.witness = p.mirror
		}
	} else {
		message := slices.Concat(outgoing.Frame.Shared, outgoing.Frame.Own)
		s.addToTrace(message)
		if protocol.IsCompact(message) {
			s.tally["compact ticks"]++
			_, _ = protocol.ParseCompactTick(message, func(m protocol.Motion) { // Apply reports a mistake
				s.tally[fmt.Sprintf("compact rows: turn %v, delayed %v", m.IsTurn, m.Drain < s.host.latest.Load().drain)]++
			})
		}
		tick, err = p.mirror.Apply(message)
	}
	if err != nil {
		s.failf("a client could not read a message: %v", err)
	}
	for _, result := range tick.Results {
		if s.sent[result.Seq-1].result != nil {
			s.failf("a command got two results")
		}
		s.sent[result.Seq-1].result = &result
	}
	s.markDurable(p.mirror.Durable)
	return tick
}
