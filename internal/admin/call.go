package admin

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/drain"
	"driftlands/internal/game"
	"driftlands/internal/store/access"
	"driftlands/internal/store/activity"
	"driftlands/internal/worlds"
)

// A call is one run of a command. Each command's handler is one of its methods.
type call struct {
	*Service
	spec   Spec
	caller Caller
	// stored is the world of a command without a Route. That command's Service is empty.
	stored *worlds.Maintenance

	isLogged bool // whether the server's log has the command
	// isNoted is set by note, or by a handler that needs no entry: the rules write it, or nothing has changed.
	isNoted bool
	entries []drain.Entry // for the activity log, once the change is durable
}

// Run runs the command on a served or loaded world, and saves what its Spec says that it changes.
// The result has only what the caller's role sees.
func (c Command[Request, Result]) Run(ctx context.Context, s *Service, caller Caller, request Request) (Result, error) {
	call := &call{Service: s, spec: c.Spec, caller: caller}
	result, err := c.handleAndAudit(ctx, call, request)
	if err != nil {
		return *new(Result), err
	}
	if c.ChangesWorld {
		err = s.saveWorld(ctx)
	}
	if err == nil && c.ChangesAccess {
		err = s.saveAccess(ctx)
	}
	if err == nil || s.Server != nil { // on a server, a change is in force even before it is saved
		call.addEntries()
	}
	return shownTo(caller.Role, result), err
}

// handleAndAudit calls the handler, and then writes a default entry to each log that the handler wrote nothing to.
func (c Command[Request, Result]) handleAndAudit(ctx context.Context, call *call, request Request) (Result, error) {
	result, err := c.handle(call, ctx, request)
	if err != nil || !c.IsAudited() {
		return result, err
	}
	name := cmp.Or(c.Name, c.Route)
	if !call.isNoted {
		call.note("ran", Player{}, "ran `%s`", name)
	}
	if !call.isLogged {
		call.log().Str("command", name).Msg("a command was run")
	}
	return result, nil
}

// RunOffline runs the command in this process, for the operator. gameURL is for the links of invites.
func (c Command[Request, Result]) RunOffline(
	ctx context.Context, m *worlds.Maintenance, gameURL string, request Request,
) (result Result, err error) {
	if c.Changes() {
		if err := m.Lock(); err != nil {
			return result, err
		}
	}
	if c.Route == "" {
		call := &call{Service: &Service{Log: zerolog.Nop()}, spec: c.Spec, caller: TheOperator, stored: m}
		if result, err = c.handleAndAudit(ctx, call, request); err == nil {
			warnIfNotAudited(m, m.Store.Activity().Add(ctx, call.entries, nil))
		}
		return result, err
	}
	s, err := loadService(m, gameURL)
	if err != nil {
		return result, err
	}
	before := s.World.View()
	result, err = c.Run(ctx, s, TheOperator, request)
	warnIfNotAudited(m, s.Activity.Flush(ctx))
	if err == nil && (s.Access.Unsaved() || !c.ChangesWorld && !before.SameSavedRows(s.World.View())) {
		err = fmt.Errorf("a bug: %q made a change that was not saved; its admin.Spec needs ChangesWorld or ChangesAccess",
			c.Name)
	}
	return result, err
}

// loadService loads a stopped world and its access list.
func loadService(m *worlds.Maintenance, gameURL string) (*Service, error) {
	loaded, err := m.Load(true)
	if err != nil {
		return nil, err
	}
	list, err := access.Read(m.Store.Access(), zerolog.Nop())
	writer := activity.NewWriter(m.Store.Activity(), zerolog.Nop())
	return &Service{
		World:       &worlds.OfflineWorld{Maintenance: m, Loaded: loaded, Activity: writer},
		Access:      list,
		URL:         func() string { return gameURL },
		Log:         zerolog.Nop(),
		Maintenance: m.Another,
		Activity:    writer,
	}, err
}

func warnIfNotAudited(m *worlds.Maintenance, err error) {
	if err != nil {
		m.Warn(fmt.Errorf("warning: this is missing from the activity log: %w", err))
	}
}

// note describes an action for the activity log. The text must hold no secret.
func (c *call) note(action string, about Player, format string, args ...any) {
	c.isNoted = true
	c.entries = append(c.entries, drain.Entry{
		T:      time.Now().Unix(),
		Action: drain.Action(action),
		Player: about.Key,
		Name:   about.Name,
		By:     c.caller.Name,
		Detail: fmt.Sprintf(format, args...),
	})
}

// log begins the command's line in the server's log.
func (c *call) log() *zerolog.Event {
	c.isLogged = true
	if c.caller.Role == CoHost {
		return c.Log.Info().Str("coHost", c.caller.Name)
	}
	return c.Log.Info()
}

// addEntries hands what has been noted to the activity log.
func (c *call) addEntries() {
	c.Activity.Add(c.entries, nil)
	c.entries = nil
}

// apply is applyUnsaved for an action that changes the saved world.
func (c *call) apply(ctx context.Context, action game.Action) error {
	if !c.spec.ChangesWorld {
		return fmt.Errorf("a bug: %q would change the world, so its admin.Spec needs ChangesWorld", c.spec.Name)
	}
	return c.applyUnsaved(ctx, action)
}
