package game

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/game/content"
	"driftlands/internal/game/script"
	"driftlands/internal/pack"
	"driftlands/internal/protocol"
)

// Scripts are the handlers that the packs' scripts have registered. They never change, so games can share them.
type Scripts struct {
	packs []*packScript
	// Handlers run in the order of their packs, and within a pack in the order of their registration.
	listeners map[string][]*handler // by event
	guards    map[string][]*handler // by command
	commands  map[string]*chatCommand
}

// A packScript is what one pack has registered under names of its own.
type packScript struct {
	prefix          content.ID
	isBuiltIn       bool
	index           int // in Scripts.packs
	timers, dialogs map[string]*handler
	migrations      map[int64]*handler
	stateVersion    int64 // that of the last migration
	functions       []script.Value
	printed         []string // while it loaded
}

type handler struct {
	pack      *packScript
	function  script.Value
	structure content.ID // the only kind whose events it gets, or ""
}

// A scriptLoader is what the API works on while a pack's files load.
type scriptLoader struct {
	*Scripts
	content *content.Content
	pack    *packScript
	fuel    int64
}

// LoadScripts runs the top level of each pack's main.star, and sets c.Interactive. The error has a line for each mistake.
func LoadScripts(c *content.Content) (*Scripts, error) {
	s := &Scripts{listeners: map[string][]*handler{}, guards: map[string][]*handler{}, commands: map[string]*chatCommand{}}
	var problems []error
	l := &scriptLoader{Scripts: s, content: c, fuel: script.LoadFuel}
	for _, loaded := range c.Loaded {
		if loaded.Source.HasMainPy && len(loaded.Source.Scripts) == 0 {
			c.Warnings = append(c.Warnings, fmt.Sprintf("the pack %s has a main.py, which never runs; a script is called main.star", loaded.Prefix))
		}
		// A pack that has used up the fuel has failed, and the others are not to be blamed for that.
		if len(loaded.Source.Scripts) > 0 && !errors.Is(errors.Join(problems...), script.ErrNoFuel) {
			problems = append(problems, l.load(loaded))
		}
	}
	c.Interactive = nil
	for id := range content.Sorted(c.Structures) {
		if slices.ContainsFunc(s.listeners[interactEvent], func(h *handler) bool { return h.wants(id) }) {
			c.Interactive = append(c.Interactive, id)
		}
	}
	return s, jsonfile.Join(problems...)
}

func (h *handler) wants(kind content.ID) bool { return h.structure == "" || h.structure == kind }

func (l *scriptLoader) load(loaded content.LoadedPack) error {
	files := loaded.Source.Scripts
	if _, ok := files[pack.MainScript]; !ok {
		return fmt.Errorf("%s: the pack has no %s, so this would never run", files[slices.Min(slices.Collect(maps.Keys(files)))].Name, pack.MainScript)
	}
	if slices.ContainsFunc(l.packs, func(p *packScript) bool { return p.prefix == loaded.Prefix }) {
		return fmt.Errorf("%s: another pack with the prefix %q has scripts too, and they cannot share its saved state",
			files[pack.MainScript].Name, loaded.Prefix)
	}
	l.pack = &packScript{
		prefix:     loaded.Prefix,
		isBuiltIn:  loaded.Source.BuiltIn,
		index:      len(l.packs),
		timers:     map[string]*handler{},
		dialogs:    map[string]*handler{},
		migrations: map[int64]*handler{},
	}
	l.packs = append(l.packs, l.pack)
	globals := map[string]script.Value{
		"storage":  storageClass.Of(string(worldOwner)),
		"world":    worldClass.Of(""),
		"settings": script.ValueOf(loaded.Values),
	}
	mentions, err := ScriptAPI.Load(files, pack.MainScript, globals, l, func() []script.Value { return l.pack.functions }, &l.fuel)
	if err != nil {
		return err
	}
	return l.checkMentions(mentions, loaded.Values)
}

// registering declares a function of the top level, whose second argument is a handler.
func registering(signature, doc string, register func(*scriptLoader, *handler, script.Args) error) *script.Function {
	run := func(m *script.Machine, _ string, args script.Args) (script.Value, error) {
		l := m.Context.(*scriptLoader)
		if len(l.pack.functions) == maxHandlers {
			return nil, fmt.Errorf("the pack has reached the limit of %d handlers", maxHandlers)
		}
		l.pack.functions = append(l.pack.functions, args[1])
		return nil, register(l, &handler{pack: l.pack, function: args[1]}, args)
	}
	return &script.Function{Signature: signature, Doc: doc, Needs: script.Loading, Fuel: 10, Run: run}
}

var registeringFunctions = []*script.Function{
	registering("on(event: str, handler: Handler, structure: str | None = None) -> None",
		"Runs the handler after an event: `interact`, `stored`, `took`, or one of the protocol's. "+
			"With `structure`, it runs only for that kind. What a handler does causes no further handler to run.",
		(*scriptLoader).addListener),
	registering("guard(command: str, handler: Handler, structure: str | None = None) -> None",
		"Runs the handler before a player's command of the protocol. It cannot change anything. "+
			"If it returns text, the command is refused with that text. With `structure`, it runs only for that kind.",
		(*scriptLoader).addGuard),
	registering(`command(name: str, handler: Handler, help: str = "", operator: bool = False) -> None`,
		"Makes `/name` a command in the chat, with the rest of the line in `e.text`. `/help` lists them. "+
			"An operator's command is run with `driftlandsd run` or by a co-host on the host page, and its answer is what it prints.",
		(*scriptLoader).addCommand),
	registering("timer(name: str, handler: Handler) -> None",
		"Names a handler for `after`. If it is refused, it runs again in 5 seconds. If it fails, it runs again after the next reload.",
		func(l *scriptLoader, h *handler, args script.Args) error {
			return addNamed(l.pack.timers, args.Text(0), h)
		}),
	registering("dialog(name: str, handler: Handler) -> None",
		"Names a handler for `show`. It does not run if the player only closes the dialog. If it is refused, the dialog stays open.",
		func(l *scriptLoader, h *handler, args script.Args) error {
			return addNamed(l.pack.dialogs, args.Text(0), h)
		}),
	registering("migrate(version: int, handler: Handler) -> None",
		"Runs the handler once, at a start or a reload, if the pack's saved state is older than `version`. "+
			"The world before it is pinned as a snapshot. If it fails, the start or the reload is refused.",
		(*scriptLoader).addMigration),
}

// structureEvents have a structure. The first three are not in the protocol.
var structureEvents = []string{interactEvent, "stored", "took", string(protocol.Placed), string(protocol.Demolished)}

const interactEvent = "interact"

var otherEvents = []protocol.EventType{
	protocol.Joined, protocol.Left, protocol.Said, protocol.Deposited,
	protocol.LandDocked, protocol.LandLeaving, protocol.LandDeparted, protocol.LandDiscovered,
	protocol.Harvested, protocol.Crafted, protocol.GearWornOut, protocol.Used,
	protocol.Hit, protocol.EnemyDefeated, protocol.Looted, protocol.Hurt, protocol.WentDown, protocol.Revived,
}

// ScriptEvents lists what `on` takes.
func ScriptEvents() []string {
	events := slices.Clone(structureEvents)
	for _, event := range otherEvents {
		events = append(events, string(event))
	}
	return events
}

func (l *scriptLoader) addListener(h *handler, args script.Args) error {
	event := args.Text(0)
	if !slices.Contains(ScriptEvents(), event) {
		return fmt.Errorf("there is no event %.64q; there are %s", event, strings.Join(ScriptEvents(), ", "))
	}
	if args[2] != script.None && !slices.Contains(structureEvents, event) {
		return fmt.Errorf("the event %s has no structure", event)
	}
	l.listeners[event] = append(l.listeners[event], h)
	return l.limitToKind(h, args)
}

func (l *scriptLoader) limitToKind(h *handler, args script.Args) error {
	if args[2] == script.None {
		return nil
	}
	h.structure = l.content.Resolve(content.ID(args.Text(2)))
	return checkDefined(l.content, "structure", l.content.Structures, args.Text(2))
}

func (l *scriptLoader) addGuard(h *handler, args script.Args) error {
	name := args.Text(0)
	if commands[name] == nil {
		return fmt.Errorf("there is no command %.64q; there are %s", name, strings.Join(CommandNames(), ", "))
	}
	if args[2] != script.None && !slices.Contains([]string{"place", "demolish", "interact", "store", "take"}, name) {
		return fmt.Errorf("the command %s has no structure", name)
	}
	l.guards[name] = append(l.guards[name], h)
	return l.limitToKind(h, args)
}

var handlerName = regexp.MustCompile(`^[a-z][a-z0-9_.-]{0,31}$`)

func checkHandlerName(name string) error {
	return errorUnless(handlerName.MatchString(name), "a name is up to 32 of a-z, 0-9, _, . and -, and starts with a letter")
}

func (l *scriptLoader) addCommand(h *handler, args script.Args) error {
	name := args.Text(0)
	if strings.HasPrefix(name, "/") {
		return errors.New("write the name without its slash")
	}
	if err := checkHandlerName(name); err != nil {
		return err
	}
	if name == helpCommand {
		return fmt.Errorf("/%s is the server's own", name)
	}
	if len(l.commands) == maxCommands {
		return fmt.Errorf("the packs have reached the limit of %d commands", maxCommands)
	}
	// A built-in pack leaves a name to the host's packs.
	if other := l.commands[name]; other != nil && l.pack.isBuiltIn {
		return nil
	} else if other != nil && !other.pack.isBuiltIn {
		return fmt.Errorf("the pack %s has a command %q already", other.pack.prefix, name)
	}
	help, err := textWithin(args, 2, maxTitleLength)
	l.commands[name] = &chatCommand{handler: h, help: help, isOperators: bool(args[3].Truth())}
	return err
}

func addNamed(to map[string]*handler, name string, h *handler) error {
	if to[name] != nil {
		return fmt.Errorf("the name %q has a handler already", name)
	}
	to[name] = h
	return checkHandlerName(name)
}

func (l *scriptLoader) addMigration(h *handler, args script.Args) error {
	version := args.Int(0)
	if version < 1 || l.pack.migrations[version] != nil {
		return errors.New("each version is 1 or more, and has one handler")
	}
	l.pack.migrations[version] = h
	l.pack.stateVersion = max(l.pack.stateVersion, version)
	return nil
}
