// Package admin has the operator's commands, the HTTP API that serves them, and the client of that API.
//
// Each command runs the same function on a served world and on a stopped one. On a server it runs on
// the request's goroutine, and reaches the world only through views and the drain.
package admin

import (
	"context"
	"fmt"
	"net/http"

	"github.com/rs/zerolog"

	"driftlands/internal/store/access"
	"driftlands/internal/store/activity"
	"driftlands/internal/worlds"
)

// The commands. A declaration here gives a command its route, its lock and its saving.
// docs/architecture.md shows how to add one.
var (
	GetStatus = declare(Spec{Name: "status", Route: "GET /status", NeedsServer: true, ForCoHosts: true}, (*Service).status)
	GetTide   = declare(Spec{Name: "tide", Route: "GET /tide"}, (*Service).tide)
	Say       = declare(Spec{Name: "say", Route: "POST /say", NeedsServer: true, ForCoHosts: true}, (*Service).say)
	Save      = declare(Spec{Name: "save", Route: "POST /save", NeedsServer: true}, (*Service).save)
	Stop      = declare(Spec{Name: "stop", Route: "POST /stop", NeedsServer: true}, (*Service).stop)
	Reload    = declare(Spec{Name: "reload", Route: "POST /reload", NeedsServer: true}, (*Service).reload)

	ListPlayers = declare(Spec{Name: "players", Route: "GET /players", ForCoHosts: true}, (*Service).listPlayers)
	Kick        = declare(Spec{Name: "kick", Route: "POST /kick", NeedsServer: true, ForCoHosts: true}, (*Service).kick)
	Ban         = declare(Spec{Name: "ban", Route: "POST /ban", ChangesAccess: true, ForCoHosts: true}, (*Service).ban)
	Unban       = declare(Spec{Name: "unban", Route: "POST /unban", ChangesAccess: true, ForCoHosts: true}, (*Service).unban)
	Give        = declare(Spec{Name: "give", Route: "POST /give", ChangesWorld: true}, (*Service).give)

	ListInvites = declare(
		Spec{Name: "invite list", Route: "GET /invites", ForCoHosts: true}, (*Service).listInvites)
	CreateInvite = declare(
		Spec{Name: "invite create", Route: "POST /invites", ChangesAccess: true, ForCoHosts: true}, (*Service).createInvite)
	RevokeInvite = declare(
		Spec{Name: "invite revoke", Route: "POST /invites/revoke", ChangesAccess: true, ForCoHosts: true},
		(*Service).revokeInvite)
	InviteAllPlayers = declare(
		Spec{Name: "invite create --all-players", Route: "POST /invites/all-players", ChangesAccess: true},
		(*Service).inviteAllPlayers)

	ListActivity = declare(Spec{Name: "activity", Route: "GET /activity", ForCoHosts: true}, (*Service).listActivity)
	PreviewUndo  = declare(Spec{Name: "undo --dry-run", Route: "POST /undo/preview", ForCoHosts: true}, (*Service).previewUndo)
	Undo         = declare(Spec{Name: "undo", Route: "POST /undo", ChangesWorld: true, ForCoHosts: true}, (*Service).undo)

	AddCoHost    = declare(Spec{Name: "cohost add", Route: "POST /cohosts", ChangesAccess: true}, (*Service).addCoHost)
	ListCoHosts  = declare(Spec{Name: "cohost list", Route: "GET /cohosts"}, (*Service).listCoHosts)
	RemoveCoHost = declare(
		Spec{Name: "cohost remove", Route: "POST /cohosts/remove", ChangesAccess: true}, (*Service).removeCoHost)
)

// The commands without a Name. The command line works on the store itself, and asks a server only for these parts.
var (
	BeginBackup = declare(Spec{Route: "POST /backups/begin", NeedsServer: true}, (*Service).beginBackup)
	GetHomeMap  = declare(Spec{Route: "GET /activity/map", NeedsServer: true, ForCoHosts: true}, (*Service).homeMap)

	ListSnapshots   = declare(Spec{Route: "GET /snapshots", NeedsServer: true, ForCoHosts: true}, (*Service).listSnapshots)
	ViewSnapshot    = declare(Spec{Route: "GET /snapshots/view", NeedsServer: true, ForCoHosts: true}, (*Service).viewSnapshot)
	CreateSnapshot  = declare(Spec{Route: "POST /snapshots", NeedsServer: true, ForCoHosts: true}, (*Service).createSnapshot)
	RestoreSnapshot = declare(
		Spec{Route: "POST /snapshots/restore", NeedsServer: true, ForCoHosts: true}, (*Service).restoreSnapshot)
)

// A Spec says what a command is called and what it needs.
type Spec struct {
	Name  string // on the command line, if it is there by itself
	Route string // the HTTP method and path
	// NeedsServer is for a command that makes no sense on a stopped world.
	NeedsServer bool
	// These say what is saved before the command reports success. Offline, either makes it take the world's lock.
	ChangesWorld, ChangesAccess bool
	// ForCoHosts offers the command on the host page's API too. Nothing that it does may be beyond repair.
	ForCoHosts bool
}

// Changes reports whether the command changes anything that is stored.
func (s Spec) Changes() bool { return s.ChangesWorld || s.ChangesAccess }

// A Command is something that an operator can ask of a world.
type Command[Request, Result any] struct {
	Spec
	handle func(*Service, context.Context, Request) (Result, error)
}

// Empty is the request of a command that takes no arguments.
type Empty struct{}

// anyCommand is a Command of any request and result type.
type anyCommand interface {
	spec() Spec
	handler(*Service) http.HandlerFunc
}

func (c Command[Request, Result]) spec() Spec { return c.Spec }

var declared []anyCommand

func declare[Request, Result any](
	spec Spec, handle func(*Service, context.Context, Request) (Result, error),
) Command[Request, Result] {
	c := Command[Request, Result]{spec, handle}
	declared = append(declared, c)
	return c
}

// Specs lists every command.
func Specs() (specs []Spec) {
	for _, c := range declared {
		specs = append(specs, c.spec())
	}
	return specs
}

// Run runs the command, and saves what its Spec says that it changes.
func (c Command[Request, Result]) Run(ctx context.Context, shared *Service, request Request) (Result, error) {
	s := *shared
	s.command = c.Spec
	result, err := c.handle(&s, ctx, request)
	if err != nil {
		return result, err
	}
	if c.ChangesWorld {
		err = s.saveWorld(ctx)
	}
	if err == nil && c.ChangesAccess {
		err = s.saveAccess(ctx)
	}
	if err == nil || s.Server != nil { // on a server, a change is in force even before it is saved
		s.Activity.Add(s.notes, nil)
	}
	return result, err
}

// RunOffline runs the command on a stopped world. gameURL is for the links of invites.
func (c Command[Request, Result]) RunOffline(
	ctx context.Context, m *worlds.Maintenance, gameURL string, request Request,
) (result Result, err error) {
	if c.Changes() {
		if err := m.Lock(); err != nil {
			return result, err
		}
	}
	loaded, err := m.Load(true)
	if err != nil {
		return result, err
	}
	list, err := access.Read(m.Store.Access(), zerolog.Nop())
	if err != nil {
		return result, err
	}
	writer := activity.NewWriter(m.Store.Activity(), zerolog.Nop())
	world := &worlds.OfflineWorld{Maintenance: m, Loaded: loaded, Activity: writer}
	before := world.View()
	service := &Service{
		World:       world,
		Access:      list,
		URL:         func() string { return gameURL },
		Log:         zerolog.Nop(),
		Maintenance: m.Another,
		Activity:    writer,
	}
	result, err = c.Run(ctx, service, request)
	if problem := writer.Flush(ctx); problem != nil {
		m.Warn(fmt.Errorf("warning: this is missing from the activity log: %w", problem))
	}
	if err == nil && (list.Unsaved() || !c.ChangesWorld && !before.SameSavedRows(world.View())) {
		err = fmt.Errorf("a bug: %q made a change that was not saved; its admin.Spec needs ChangesWorld or ChangesAccess",
			c.Name)
	}
	return result, err
}
