package host

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/game"
	gamenet "driftlands/internal/net"
	"driftlands/internal/protocol"
	"driftlands/internal/store/access"
	"driftlands/internal/table"
	"driftlands/schemas"
	"driftlands/web"
)

const (
	// admitTimeout is how long a newcomer waits for the access list to be written.
	admitTimeout = 2 * time.Second
	// passphraseTimeout is how long a passphrase waits for its turn to be hashed, and then for the disk.
	passphraseTimeout = 5 * time.Second
)

// Handler serves the run's routes on the game's port, whose HTTP server must have the run's Limit.
func (h *Host) Handler() http.Handler { return h.server }

func (h *Host) newServer() *gamenet.Server {
	backend := gamenet.Backend{
		Admit:         func(hello protocol.Hello, origin string) (string, error) { return h.admit(hello, origin, time.Now()) },
		SetPassphrase: h.setPassphrase,
		Recheck:       func(token string) error { return closeFor(h.world.Access.Recheck(token)) },
		Inputs:        inputs{h},
		Welcomed:      h.noteName,
		HideSecrets:   h.world.Access.HideSecrets,
		Healthy:       h.Healthy,
		Ready:         h.ready,
		Guard:         h.guard,
		Files:         web.Files,
		Schemas:       schemas.Files,
		Art:           h.Art,
		Proxies:       h.settings.Host.Proxies(),
		AllowsPlain:   h.settings.Host.AllowsPlain(),
		Traffic:       h.Traffic,
		Batcher:       &h.batcher,
	}
	return gamenet.NewServer(h.clients, backend, h.Limit, h.Log)
}

func (h *Host) admit(hello protocol.Hello, origin string, now time.Time) (string, error) {
	hasPlayed := func(key string) bool { return game.NameIn(h.View(), key) != "" }
	applicant := access.Applicant{Token: hello.Token, Invite: hello.Invite, HasName: hello.Name != "", Origin: origin}
	if hello.Passphrase != "" {
		ctx, cancel := context.WithTimeout(context.Background(), passphraseTimeout)
		defer cancel()
		if err := h.world.Access.BindByPassphrase(ctx, applicant, h.keyNamed(hello.Name), hello.Passphrase, hasPlayed, now); err != nil {
			return "", closeFor(err)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), admitTimeout)
	defer cancel()
	key, err := h.world.Access.Admit(ctx, applicant, hasPlayed, now)
	if err == nil && hello.ConfigVersion != nil && *hello.ConfigVersion != float64(h.world.Header.ConfigVersion) {
		return "", protocol.ConfigVersion
	}
	return key, closeFor(err)
}

// keyNamed returns "" unless a character has this name.
func (h *Host) keyNamed(name string) string {
	for _, p := range game.PlayersIn(h.View()) {
		if p.Name != "" && game.SameName(p.Name, name) {
			return p.Key
		}
	}
	return ""
}

// setPassphrase quotes nothing of the message in its result.
func (h *Host) setPassphrase(token string, message []byte) protocol.Result {
	var command protocol.SetPassphrase
	if jsonfile.Decode(message, &command) != nil {
		return protocol.BadCommand.With("passphrase: must be a string, and the command's only field")
	}
	ctx, cancel := context.WithTimeout(context.Background(), passphraseTimeout)
	defer cancel()
	switch err := h.world.Access.SetPassphrase(ctx, token, command.Passphrase, time.Now()); {
	case err == nil:
		return protocol.Result{OK: true}
	case errors.Is(err, access.ErrPassphraseLength):
		return protocol.BadCommand.With("passphrase: %v", err)
	case errors.Is(err, access.ErrTooFast):
		return protocol.RateLimited.With("That was too many changes. Wait half a minute.")
	case errors.Is(err, access.ErrNotSaved):
		return protocol.Denied.With("The passphrase works for now, but the host cannot save it yet. Keep your personal link too.")
	}
	return protocol.Denied.With("This browser may no longer play here.")
}

// noteName has the access list remember a player's name, and returns it.
func (h *Host) noteName(view table.View, player string) string {
	name := game.NameIn(view, player)
	h.world.Access.SetName(player, name)
	return name
}

// closeFor turns a refusal by the access list into the close code for the client.
func closeFor(refusal error) error {
	explained, _ := errors.AsType[access.ExplainedError](refusal)
	switch {
	case refusal == nil:
		return nil
	case errors.Is(refusal, access.ErrTooFast):
		return protocol.Flooding
	case errors.Is(refusal, access.ErrBanned):
		return protocol.Banned.With(explained.Message)
	case errors.Is(refusal, access.ErrNotSaved):
		return protocol.CannotSave
	case errors.Is(refusal, access.ErrNoName):
		return protocol.Violation(refusal.Error())
	}
	return protocol.NotInvited.With(explained.Message)
}

// push queues an action for the next drain. It reports false once the run has stopped taking input.
func (h *Host) push(from protocol.ConnectionID, seq int64, action game.Action) bool {
	defer h.wake()
	return h.queue.Push(from, game.Input{Connection: from, Seq: seq, Action: action})
}

// inputs implements gamenet.Inputs, by turning what connections send into the game's actions.
type inputs struct{ *Host }

func (in inputs) Join(id protocol.ConnectionID, player string, hello protocol.Hello) {
	in.push(id, 0, game.Join{Player: player, Name: hello.Name, Resume: hello.Resume})
}

func (in inputs) Leave(id protocol.ConnectionID) { in.push(id, 0, game.Leave{}) }

func (in inputs) Command(id protocol.ConnectionID, player string, seq int64, kind string, message []byte) {
	action := game.Decode(kind, message)
	if in.game.IsSpeech(action) {
		now := time.Now()
		if restrictions := in.world.Access.RestrictionsOf(player, now); restrictions.Muted {
			in.Answer(id, seq, protocol.Muted.With("%s", restrictions.MuteMessage(now)))
			return
		}
	}
	in.push(id, seq, action)
}

func (in inputs) Move(id protocol.ConnectionID, move protocol.Move) {
	in.push(id, move.Seq, moveAction(move))
}

// moveActions has an action for each direction that has been asked for, so that a move allocates nothing.
var moveActions [201][201]atomic.Pointer[game.Action]

func moveAction(move protocol.Move) game.Action {
	slot := &moveActions[move.DX+100][move.DY+100]
	if slot.Load() == nil {
		slot.Store(new(game.MoveAction(move)))
	}
	return *slot.Load()
}

func (in inputs) Answer(id protocol.ConnectionID, seq int64, result protocol.Result) {
	in.push(id, seq, game.Answered{Result: result})
}
