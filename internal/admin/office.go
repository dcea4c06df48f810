// Package admin is what an operator can ask of a world, and the HTTP API that
// carries it to a running server. It runs on requests' goroutines, and reaches
// the world only through views and the drain.
package admin

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/access"
	"driftlands/internal/game"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

// A World is a served one, or a stopped one that has been loaded.
type World interface {
	View() table.View
	// Order returns when the order has been confirmed, or refused.
	Order(context.Context, game.Order) (protocol.Result, error)
	// Save returns when all that has been confirmed is durable, with the last drain that is.
	Save(context.Context) (int64, error)
}

// A Server is what only a served world has.
type Server interface {
	Status() Status
	Forecast() []game.Forecast
	// Stop waits for the end only if that is now.
	Stop(context.Context, StopPlan) error
}

// An Office does an operator's business with one world.
type Office struct {
	World  World
	Server Server // nil while the world is stopped
	Access *access.List
	URL    string // where friends find the game; it ends in a slash
	Log    zerolog.Logger
	// DiskTimeout is how long a request waits for the access list to be written, or 0 for no limit.
	DiskTimeout time.Duration
}

// A Call is one thing that an operator can ask, as Q, with its answer A.
type Call[Q, A any] struct {
	Method, Path string
	NeedsServer  bool
	Run          func(*Office, context.Context, Q) (A, error)
}

// The calls.
var (
	GetStatus    = Call[None, Status]{"GET", "/status", true, (*Office).status}
	GetTide      = Call[None, []game.Forecast]{"GET", "/tide", true, (*Office).tide}
	ListPlayers  = Call[None, []Player]{"GET", "/players", false, (*Office).listPlayers}
	Kick         = Call[Who, Player]{"POST", "/kick", true, (*Office).kick}
	Ban          = Call[Who, Banned]{"POST", "/ban", false, (*Office).ban}
	Unban        = Call[Who, Player]{"POST", "/unban", false, (*Office).unban}
	Give         = Call[Gift, Gift]{"POST", "/give", false, (*Office).give}
	Say          = Call[Words, Words]{"POST", "/say", true, (*Office).say}
	Save         = Call[None, Saved]{"POST", "/save", true, (*Office).save}
	Stop         = Call[StopPlan, Stopping]{"POST", "/stop", true, (*Office).stop}
	ListInvites  = Call[None, []Invite]{"GET", "/invites", false, (*Office).listInvites}
	CreateInvite = Call[InviteTerms, Invite]{"POST", "/invites", false, (*Office).createInvite}
	RevokeInvite = Call[Revocation, Revoked]{"POST", "/invites/revoke", false, (*Office).revokeInvite}
)

var calls = []route{GetStatus, GetTide, ListPlayers, Kick, Ban, Unban, Give, Say, Save, Stop, ListInvites, CreateInvite, RevokeInvite}

// None is a question without details.
type None struct{}

// A Mistake is in the question, such as a name that nobody has.
type Mistake struct{ error }

func mistake(format string, args ...any) error { return Mistake{fmt.Errorf(format, args...)} }

// order makes an error of a refusal.
func (o *Office) order(ctx context.Context, order game.Order) error {
	switch result, err := o.World.Order(ctx, order); {
	case err != nil || result.OK:
		return err
	case result.Error == protocol.NotFound, result.Error == protocol.BadCommand:
		return Mistake{errors.New(result.Message)}
	default:
		return errors.New(result.Message)
	}
}

// saveAccess returns once the access list is on disk. Enforce a change first, as the disk may be slow.
func (o *Office) saveAccess(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	if o.DiskTimeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, o.DiskTimeout)
		defer cancel()
	}
	err := o.Access.Save(ctx)
	switch {
	case err == nil:
		return nil
	case o.Server == nil:
		return fmt.Errorf("%w. Nothing was changed", err)
	}
	return fmt.Errorf("%w. The change is in force and the server keeps trying, but until it succeeds a restart would undo the change", err)
}

// Link returns what to send to a friend.
func Link(gameURL, code string) string {
	return gameURL + "#invite=" + strings.ReplaceAll(url.QueryEscape(code), "+", "%20")
}
