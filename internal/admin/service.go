package admin

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/backup"
	"driftlands/internal/game"
	"driftlands/internal/protocol"
	"driftlands/internal/report/stream"
	"driftlands/internal/store/access"
	"driftlands/internal/store/activity"
	"driftlands/internal/table"
	"driftlands/internal/worlds"
	"driftlands/internal/worlds/setup"
)

// A World is what commands see of a world, served or stopped.
type World interface {
	View() table.View
	// Forecast lists the lands that are docked and those that come next.
	Forecast() []game.Forecast
	// HomeRects is what a map of home shows now.
	HomeRects() []game.MapRect
	// FindItem returns the id of the item with this id or name.
	FindItem(choice string) (string, error)
	// ScriptCommands lists the commands that packs have added for the operator.
	ScriptCommands() []game.ScriptCommand
	// Apply returns when the action has been confirmed or refused.
	Apply(context.Context, game.Action) (protocol.Result, error)
	// Save returns when everything that has been confirmed is durable.
	Save(context.Context) (lastDurableDrain int64, err error)
}

// A Server is what only a served world has.
type Server interface {
	Status() Status
	// Stop waits for the server to end, unless the request only plans or cancels a stop.
	Stop(context.Context, StopRequest) error
	// Reload and Restore end the present run, and return when the next is serving.
	// After an error the present run goes on, and nobody has been disconnected.
	Reload(context.Context) (ReloadResult, error)
	Restore(context.Context, Restore) error
	// CancelRestore calls off the restore that is counting down, if there is one.
	CancelRestore() (cancelled Countdown, ok bool)
	BeginBackup(context.Context, backup.Request) (backup.Ticket, error)

	// ChangeSettings writes a change, applies it and tries it. After an error, the settings are as they were.
	ChangeSettings(context.Context, setup.Change) (ReloadResult, error)
	// Restart lets go of the world, calls whileStopped, and returns when the world is served again.
	Restart(whileStopped func(context.Context) error) error
	// Service returns the serving run's Service.
	Service() *Service
	OwnerLink() (string, error)
	RecentLog() []string
}

// A Service is what all commands on one world share. No command changes its fields.
type Service struct {
	World  World
	Server Server      // nil while the world is stopped
	Setup  setup.Setup // the server's
	Access *access.List
	URL    func() string // where friends find the game; it ends in a slash
	Log    zerolog.Logger
	// Maintenance returns a new Maintenance of the world, for the caller to close.
	Maintenance func() *worlds.Maintenance
	Activity    *activity.Writer
	Streams     *stream.Hub // nil while the world is stopped
	// DiskTimeout is how long a command waits for the access list to be written, or 0 for no limit.
	DiskTimeout time.Duration
}

// An InvalidRequestError is the operator's mistake, such as a name that nobody has.
type InvalidRequestError struct{ error }

// InvalidRequest marks an error as the operator's mistake.
func InvalidRequest(err error) error { return InvalidRequestError{err} }

func invalidRequest(format string, args ...any) error {
	return InvalidRequestError{fmt.Errorf(format, args...)}
}

// applyUnsaved runs an action that need not be saved, such as a line of chat. It returns the game's refusal as an error.
func (s *Service) applyUnsaved(ctx context.Context, action game.Action) error {
	result, err := s.World.Apply(ctx, action)
	if err != nil {
		return err
	}
	return refusalOf(result)
}

// refusalOf returns nil for an action that the game has carried out.
func refusalOf(result protocol.Result) error {
	switch {
	case result.OK:
		return nil
	case result.Error == protocol.NotFound, result.Error == protocol.BadCommand:
		return InvalidRequestError{errors.New(result.Message)}
	}
	return Refusal(result.Message)
}

// unsavedText is what a co-host is told of a change that is not durable.
const unsavedText = "that is done, but it is not saved yet, and a crash would take it back; the server keeps trying"

func (s *Service) saveWorld(ctx context.Context) error {
	_, err := s.World.Save(ctx)
	if err != nil && s.Server != nil {
		return publicError{fmt.Errorf("the change is in force, so do not make it again, but %w", err), unsavedText}
	}
	return err
}

func (s *Service) saveAccess(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	if s.DiskTimeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, s.DiskTimeout)
		defer cancel()
	}
	err := s.Access.Save(ctx)
	switch {
	case err == nil:
		return nil
	case s.Server == nil:
		return fmt.Errorf("%w. Nothing was changed", err)
	}
	return publicError{fmt.Errorf("%w. The change is in force and the server keeps trying, "+
		"but until it succeeds a restart would undo the change", err), unsavedText}
}
