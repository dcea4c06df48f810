package host

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"driftlands/internal/client"
	"driftlands/internal/game"
	"driftlands/internal/jsonfile"
	gamenet "driftlands/internal/net"
	"driftlands/internal/protocol"
)

var playerNames = []string{"Ada", "Bo", "Cy", "Di"}

// commandKinds has every command of the game once, and some more often. A command
// that fieldsOf does not know never succeeds, and that fails the simulation.
var commandKinds = append(game.CommandNames(), "move", "move", "harvest", "craft", "equip", "store", "place")

// The witness joins anew in every drain, so there is always a fresh welcome to compare with.
const witnessKey = "0000000000000000000000000000beef"

// clients are the connections of one run.
type clients struct {
	peers    []*peer
	fresh    *client.Mirror  // the witness's
	shown    protocol.Tables // and its tables
	sent     []order         // in this drain; an order's seq is its index plus one
	comings  bool            // someone joined or left in this drain
	stopping bool
}

type peer struct {
	*gamenet.Outbox
	mirror *client.Mirror
	left   bool
}

type order struct {
	sender *peer
	kind   string
	fields client.Fields
	result *protocol.Result
}

func (s *sim) push(p *peer, seq int, action game.Action) {
	s.host.queue.Push(p.ID, game.Input{Connection: p.ID, Seq: int64(seq), Action: action})
}

func (s *sim) connect(join game.Join) {
	p := &peer{Outbox: s.host.clients.Open(join.Player)}
	s.peers = append(s.peers, p)
	s.push(p, 0, join)
}

// act queues what the clients do in one drain.
func (s *sim) act() {
	s.sent, s.comings = nil, s.drain == 0
	s.connect(game.Join{Player: witnessKey, Name: "Witness"})
	for range anyOf(s.luck, []int{1, 1, 1, 3, 6}) {
		// A connection's commands are read only after its welcome.
		players := slices.DeleteFunc(slices.Clone(s.peers), func(p *peer) bool {
			return p.Player == witnessKey || p.mirror == nil
		})
		switch p := anyOf(s.luck, players); {
		case p == nil, s.oneIn(4 * len(players)):
			s.join(p)
		case s.oneIn(40):
			p.left, s.comings = true, true
			s.push(p, 0, game.Leave{})
		default:
			s.command(p)
		}
	}
}

// join is now and then a takeover, a resume, or a change of name.
func (s *sim) join(other *peer) {
	hello := helloOf(anyOf(s.luck, playerNames))
	if s.oneIn(8) {
		hello.Name = anyOf(s.luck, []string{"", "ADA", "\"\\🐚", "Eve"})
	}
	if other != nil && s.oneIn(4) {
		hello.Resume = other.ID
	}
	if key, err := s.host.admit(s.t.Context(), hello, s.elapsed); err == nil {
		s.comings = true
		s.connect(game.Join{Player: key, Name: hello.Name, Resume: hello.Resume})
	}
}

func (s *sim) command(p *peer) {
	kind := anyOf(s.luck, commandKinds)
	fields := s.fieldsOf(kind, p.Player)
	if s.oneIn(12) {
		fields[anyOf(s.luck, append(keysOf(fields), "extra"))] = anyOf(s.luck,
			[]any{nil, -1, 0, 1.5, int64(1 << 53), "", "1", "s1", "wood", "__proto__", []int{}})
	}
	s.sent = append(s.sent, order{sender: p, kind: kind, fields: fields})
	fields["type"], fields["seq"] = kind, len(s.sent)
	s.push(p, len(s.sent), game.Decode(kind, jsonfile.Encode(fields)))
}

// fieldsOf makes a command that stands a fair chance of succeeding.
func (s *sim) fieldsOf(kind, player string) client.Fields {
	luck, world, shown := s.luck, s.state.Tables, s.shown
	bag, container := world.Carries[player], anyOf(luck, keysOf(world.SharedStorage))
	selection := func(from []stack) client.Fields {
		one := anyOf(luck, from)
		if one.Count > 1 && !s.oneIn(4) {
			one.Count = 1 + luck.Int64N(min(one.Count+1, 12))
		}
		return client.Fields{"itemId": one.ItemID, "count": one.Count, "instanceTag": one.Tag}
	}
	switch kind {
	case "move":
		return anyOf(
			luck,
			[]client.Fields{
				{"dx": 1, "dy": 0},
				{"dx": -1, "dy": 0},
				{"dx": 0, "dy": 0},
				{"dx": luck.IntN(201) - 100, "dy": luck.IntN(201) - 100},
			},
		)
	case "harvest":
		var land struct {
			Docking string `json:"docking"`
		}
		if s.fresh != nil {
			s.fresh.Row("lands", anyOf(luck, keysOf(shown["lands"])), &land)
		}
		return client.Fields{"docking": land.Docking, "nodeId": fmt.Sprint("n", 1+luck.IntN(4))}
	case "craft":
		return client.Fields{
			"recipeId": anyOf(luck,
				[]string{"stone_axe", "stone_pick", "rope", "plank", "fiber_vest", anyOf(luck, keysOf(world.KnownRecipes))}),
			"count": anyOf(luck, []int{1, 1, 1, 3}),
		}
	case "repair", "equip", "unequip":
		return client.Fields{"instanceTag": anyOf(luck, append(bag.tags(), bag.Equipment...))}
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
		id := anyOf(luck, []string{"chest", "wall", string(anyOf(luck, keysOf(smallContent().Structures)))})
		return client.Fields{"structureId": id, "x": luck.IntN(6) - 2, "y": luck.IntN(5) - 2, "rotation": luck.IntN(4)}
	case "demolish":
		return client.Fields{"instanceId": anyOf(luck, keysOf(world.Structures))}
	case "attack":
		target, _ := strconv.Atoi(anyOf(luck, keysOf(shown["enemies"])))
		return client.Fields{"target": target}
	case "revive":
		keys := keysOf(shown["sessionActors"])
		if i := slices.IndexFunc(keys, func(key string) bool {
			return bytes.Contains(shown["sessionActors"][key], []byte("downed"))
		}); i >= 0 {
			keys = keys[i : i+1]
		}
		return client.Fields{"player": anyOf(luck, keys)}
	case "use":
		return client.Fields{"itemId": anyOf(luck, []string{"berries", "berries", "crab_meat", "wood"})}
	}
	return client.Fields{"text": "hello"}
}

// receive reads every outbox as a connection would, and returns the drain's events.
func (s *sim) receive() (events []protocol.Event) {
	s.peers = slices.DeleteFunc(s.peers, func(p *peer) bool {
		for mail, ok := p.Take(); ok; mail, ok = p.Take() {
			if mail.Close.Code != 0 {
				s.tally[fmt.Sprint("close: ", mail.Close.Code)]++
				p.left = true
				break
			}
			if tick := s.read(p, mail); p.Player == witnessKey {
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

func (s *sim) read(p *peer, mail gamenet.Outgoing) (tick protocol.Tick) {
	var err error
	if mail.Welcome != nil {
		var message bytes.Buffer
		check(s.t, mail.Welcome.Stream(&message))
		if p.mirror, err = client.NewMirror(message.Bytes()); p.Player == witnessKey {
			s.fresh = p.mirror
		}
	} else {
		message := slices.Concat(mail.Frame.Shared, mail.Frame.Own)
		s.note(message)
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
	s.promise(p.mirror.Durable)
	return tick
}
