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
	// Apply returns when the order has been confirmed, or refused.
	Apply(context.Context, game.Order) (protocol.Result, error)
	// Save returns when all that has been confirmed is durable, with the last drain that is.
	Save(context.Context) (int64, error)
}

// A Server is what only a served world has.
type Server interface {
	Status() Status
	Forecast() []game.Forecast
	// Stop waits for the end only if that is now.
	Stop(context.Context, StopRequest) error
}

// An Service does an operator's business with one world.
type Service struct {
	World  World
	Server Server // nil while the world is stopped
	Access *access.List
	URL    string // where friends find the game; it ends in a slash
	Log    zerolog.Logger
	// DiskTimeout is how long a request waits for the access list to be written, or 0 for no limit.
	DiskTimeout time.Duration
}

// A Command is one thing that an operator can ask, as Q, with its answer A.
type Command[Q, A any] struct {
	Method, Path string
	NeedsServer  bool
	Run          func(*Service, context.Context, Q) (A, error)
}

// The calls.
var (
	GetStatus    = Command[Empty, Status]{"GET", "/status", true, (*Service).status}
	GetTide      = Command[Empty, []game.Forecast]{"GET", "/tide", true, (*Service).tide}
	ListPlayers  = Command[Empty, []Player]{"GET", "/players", false, (*Service).listPlayers}
	Kick         = Command[PlayerRef, Player]{"POST", "/kick", true, (*Service).kick}
	Ban          = Command[PlayerRef, BanResult]{"POST", "/ban", false, (*Service).ban}
	Unban        = Command[PlayerRef, Player]{"POST", "/unban", false, (*Service).unban}
	Give         = Command[GiveRequest, GiveRequest]{"POST", "/give", false, (*Service).give}
	Say          = Command[SayRequest, SayRequest]{"POST", "/say", true, (*Service).say}
	Save         = Command[Empty, SaveResult]{"POST", "/save", true, (*Service).save}
	Stop         = Command[StopRequest, StopResult]{"POST", "/stop", true, (*Service).stop}
	ListInvites  = Command[Empty, []Invite]{"GET", "/invites", false, (*Service).listInvites}
	CreateInvite = Command[InviteRequest, Invite]{"POST", "/invites", false, (*Service).createInvite}
	RevokeInvite = Command[RevokeRequest, RevokeResult]{"POST", "/invites/revoke", false, (*Service).revokeInvite}
)

var calls = []route{GetStatus, GetTide, ListPlayers, Kick, Ban, Unban, Give, Say, Save, Stop, ListInvites, CreateInvite, RevokeInvite}

// Empty is a question without details.
type Empty struct{}

// A InvalidRequestError is in the question, such as a name that nobody has.
type InvalidRequestError struct{ error }

func invalidRequest(format string, args ...any) error {
	return InvalidRequestError{fmt.Errorf(format, args...)}
}

// apply makes an error of a refusal.
func (o *Service) apply(ctx context.Context, apply game.Order) error {
	switch result, err := o.World.Apply(ctx, apply); {
	case err != nil || result.OK:
		return err
	case result.Error == protocol.NotFound, result.Error == protocol.BadCommand:
		return InvalidRequestError{errors.New(result.Message)}
	default:
		return errors.New(result.Message)
	}
}

// saveAccess returns once the access list is on disk. Enforce a change first, as the disk may be slow.
func (o *Service) saveAccess(ctx context.Context) error {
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
