package game

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/drain"
	"driftlands/internal/game/content"
	"driftlands/internal/game/script"
	"driftlands/internal/protocol"
	"driftlands/internal/tide"
)

// ScriptAPI is all that scripts can do. Beside its functions, they have the globals storage, world and settings.
var ScriptAPI = script.NewAPI(slices.Concat(registeringFunctions, handlerFunctions),
	eventClass, storageClass, playerClass, structureClass, worldClass, landClass)

// ScriptStubs returns ScriptAPI for an editor.
func ScriptStubs() []byte {
	return ScriptAPI.Stubs("Handler = Callable[[Event], Any]\nstorage: Storage\nworld: World\nsettings: dict[str, Any]\n")
}

const (
	// rowFuel is the price of a write to one row, with its encoding at the end of the drain.
	rowFuel = 50
	// lineFuel is the price of a line that is sent or logged. Each of its bytes costs one more.
	lineFuel = 300
)

// A scriptCall is one run of a handler. The functions of the API are its methods.
type scriptCall struct {
	*Game
	m     *script.Machine
	state *packState
	event *scriptEvent
	moves []drain.Move
	// former is the event's structure as it was, once the handler has removed it or changed its kind.
	former *structureRow
}

func callOf(m *script.Machine) *scriptCall { return m.Context.(*Game).scripts.call }

// field declares a field. get returns what script.ValueOf takes.
func field(name, kind, doc string, get func(c *scriptCall, id string) (any, error)) *script.Field {
	return &script.Field{Name: name, Type: kind, Doc: doc, Get: func(m *script.Machine, id string) (script.Value, error) {
		value, err := get(callOf(m), id)
		return script.ValueOf(value), err
	}}
}

// query declares a function that changes nothing, so that a guard may call it.
func query(signature, doc string, run func(c *scriptCall, id string, args script.Args) (any, error)) *script.Function {
	return &script.Function{Signature: signature, Doc: doc, Needs: script.Reading, Fuel: 10,
		Run: func(m *script.Machine, id string, args script.Args) (script.Value, error) {
			value, err := run(callOf(m), id, args)
			return script.ValueOf(value), err
		}}
}

// action declares a function that changes the world, and has no result.
func action(signature, doc string, run func(c *scriptCall, id string, args script.Args) error) *script.Function {
	return &script.Function{Signature: signature, Doc: doc, Needs: script.Writing, Fuel: rowFuel,
		Run: func(m *script.Machine, id string, args script.Args) (script.Value, error) {
			return script.None, run(callOf(m), id, args)
		}}
}

var handlerFunctions = []*script.Function{
	action("say(text: str) -> None", "Sends a line to everyone's chat.", (*scriptCall).say),
	{
		Signature: "random(n: int, key: str | None = None) -> int",
		Doc: "Returns a number from 0 to n - 1. It follows from the world's seed, the tick, and how many the pack has had before. " +
			"With `key`, it follows from the seed and the key alone, so it is the same each time.",
		Needs: script.Writing,
		Fuel:  rowFuel,
		Run:   random,
	},
	action("after(secs: int, name: str, data: Any = None) -> None",
		"Runs the named timer once, after so many seconds. It is saved, and falls due while the server is off too.",
		func(c *scriptCall, _ string, args script.Args) error { return c.addTimer(worldOwner, args) }),
	query("refuse(text: str) -> None", "Ends the handler, drops its writes, and refuses the player's command with this text.",
		func(_ *scriptCall, _ string, args script.Args) (any, error) {
			text, err := textWithin(args, 0, maxLineLength)
			return nil, cmp.Or(err, error(refusal{protocol.Denied.With("%s", cmp.Or(text, "You cannot do that."))}))
		}),
	{Signature: "print(*values: Any) -> None", Doc: "Writes a line to the server's log.", IsAnywhere: true, Fuel: lineFuel, Run: printLine},
}

// line returns text that is to be sent, and charges for it.
func (c *scriptCall) line(args script.Args, i, limit int) (string, error) {
	text, err := textWithin(args, i, limit)
	return text, cmp.Or(err, c.m.Charge(lineFuel+int64(len(text))))
}

// packActor is how the activity log names a pack.
func packActor(prefix content.ID) string { return "pack " + string(prefix) }

func (c *scriptCall) say(_ string, args script.Args) error {
	text, err := c.line(args, 0, maxLineLength)
	if text == "" {
		return err
	}
	s, before := c.state, c.state.says
	c.onRollback(func() { s.says = before })
	if s.says.minute != c.t/60 {
		s.says = sayCount{minute: c.t / 60}
	}
	if s.says.lines++; s.says.lines <= maxSaysPerMinute {
		c.emit(protocol.Event{Type: protocol.Said, Text: text})
		c.recordChat(drain.Entry{By: packActor(s.prefix), Detail: text})
	} else if s.says.lines == maxSaysPerMinute+1 {
		c.printFor(s, fmt.Sprintf("say has reached the limit of %d lines in a minute, so the rest are left out", maxSaysPerMinute))
	}
	return err
}

func random(m *script.Machine, _ string, args script.Args) (script.Value, error) {
	c := callOf(m)
	n, err := numberWithin(args, 0, 1, jsonfile.MaxInteger)
	if err != nil {
		return nil, err
	}
	checksum := func(text string) int64 { return int64(crc32.ChecksumIEEE([]byte(text))) }
	hash := tide.Hash(c.schedule.Seed, checksum(string(c.state.prefix)), checksum(args.Text(1)))
	if args[1] == script.None {
		meta := c.updateMeta(c.state, func(meta *stateRow) { meta.Draws = meta.Draws%jsonfile.MaxInteger + 1 })
		hash = tide.Hash(c.schedule.Seed, checksum(string(c.state.prefix)), meta.Draws, c.drain()) // a refusal rolls Draws back
	}
	return script.ValueOf(int64(hash % uint64(n))), nil
}

func printLine(m *script.Machine, _ string, args script.Args) (script.Value, error) {
	words := make([]string, len(args))
	for i, arg := range args {
		var err error
		if words[i], err = m.Format(arg); err != nil {
			return nil, err
		}
	}
	line := fmt.Sprintf("%.*s", maxLineLength, strings.Join(words, " "))
	if l, isLoading := m.Context.(*scriptLoader); isLoading {
		l.pack.printed = append(l.pack.printed, line)
	} else {
		c := callOf(m)
		c.printFor(c.state, line)
	}
	return script.None, m.Charge(int64(len(line)))
}

func (g *Game) printFor(s *packState, line string) {
	g.scripts.messages = append(g.scripts.messages, drain.ScriptMessage{Pack: string(s.prefix), Text: line})
}

var errStructureGone = errors.New("the structure has been removed")

// put writes a row of the pack's state. State that is past a limit, as it may be after an undo, can still shrink.
func (c *scriptCall) put(key stateKey, row stateRow, value script.Value) (err error) {
	owner, _ := key.split()
	if id := owner.structure(); id != "" && !c.structures.Has(id) {
		return errStructureGone
	}
	if value != script.None {
		if row.Value, err = c.m.Encode(value); err != nil {
			return err
		}
	}
	before := c.state.total.bytes
	c.putState(c.state, key, row)
	if c.state.total.bytes <= before {
		return nil
	}
	return c.state.checkLimits(owner)
}

// putText sets a label or a note. Empty text removes it.
func (c *scriptCall) putText(key stateKey, args script.Args, limit int) error {
	text, err := textWithin(args, 0, limit)
	if old, _ := c.state.rows.Get(key); err != nil || text == old.Text {
		return err
	}
	fuel := rowFuel + int64(len(text)+len(c.textOfAllPacks(key)))
	if key == worldNoteKey {
		fuel += int64(len(c.roster.online)) * (10 + fuel/100)
	}
	if err := c.m.Charge(fuel); err != nil {
		return err
	}
	if text == "" {
		c.deleteState(c.state, key)
		return nil
	}
	return c.put(key, stateRow{Text: text}, script.None)
}

func (c *scriptCall) addTimer(owner stateOwner, args script.Args) error {
	secs, err := numberWithin(args, 0, 0, maxTimerSecs)
	if err := cmp.Or(err, checkNamed("timer", c.state.timers, args.Text(1)), c.m.Charge(rowFuel)); err != nil {
		return err
	}
	key := owner.key(timerPart + string(c.nextStateID(c.state)))
	return c.put(key, stateRow{Handler: args.Text(1), Secs: secs, DueT: c.t + secs}, args[2])
}

// defined returns the present id of an argument, and its definition.
func defined[V any](c *scriptCall, what string, in map[content.ID]V, id string) (content.ID, V, error) {
	present := c.resolve(savedID(id))
	definition, ok := in[present]
	if !ok || present == content.MysteryGear {
		return "", definition, fmt.Errorf("there is no %s %.64q", what, id)
	}
	return present, definition, nil
}

// The id of a Storage is its owner.
var storageClass = &script.Class{
	Name: "Storage",
	Doc: "Saved values of this pack, by key. A value is None, a bool, an integer, a string, or a list or dict of those. " +
		"It is copied in and out, so `set` it again after a change.",
	Methods: []*script.Function{
		query("get(key: str, default: Any = None) -> Any", "Returns the value, or `default` if there is none.",
			func(c *scriptCall, owner string, args script.Args) (any, error) {
				if row, ok := c.state.rows.Get(storageKey(owner, args)); ok {
					return c.m.Decode(row.Value)
				}
				return args[1], nil
			}),
		action("set(key: str, value: Any) -> None", "Saves a value.",
			func(c *scriptCall, owner string, args script.Args) error {
				if err := checkStorageKey(args.Text(0)); err != nil {
					return err
				}
				return c.put(storageKey(owner, args), stateRow{}, args[1])
			}),
		action("delete(key: str) -> None", "Removes a value, if there is one.",
			func(c *scriptCall, owner string, args script.Args) error {
				c.deleteState(c.state, storageKey(owner, args))
				return nil
			}),
		query(`keys(prefix: str = "", limit: int = 0) -> list[str]`,
			"Lists the keys that begin with `prefix`, in order. With `limit`, it lists only the first so many.", (*scriptCall).storageKeys),
	},
}

func storageKey(owner string, args script.Args) stateKey {
	return stateOwner(owner).key(storagePart + args.Text(0))
}

func (c *scriptCall) storageKeys(owner string, args script.Args) (any, error) {
	prefix := stateOwner(owner).key(storagePart)
	names := []string{}
	for key := range c.state.keysWith(storageKey(owner, args)) {
		if err := c.m.Charge(2); err != nil {
			return nil, err
		}
		names = append(names, string(key[len(prefix):]))
		if int64(len(names)) == args.Int(1) {
			break
		}
	}
	return names, nil
}
