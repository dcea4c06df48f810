package admin

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"

	"driftlands/internal/access"
	"driftlands/internal/game"
	"driftlands/internal/protocol"
)

// An Invite is one with its link.
type Invite struct {
	access.Invite
	Link string `json:"link"`
	Name string `json:"name,omitzero"` // of its Player
}

func (o *Service) withLink(invite access.Invite) Invite {
	return Invite{invite, Link(o.URL, invite.Code), game.NameIn(o.World.View(), invite.Player)}
}

func (o *Service) listInvites(context.Context, Empty) (all []Invite, _ error) {
	for _, invite := range o.Access.Invites(time.Now()) {
		all = append(all, o.withLink(invite))
	}
	return all, nil
}

// InviteRequest are those of a new invite. With none, it lets in anyone, for good.
type InviteRequest struct {
	Uses          int64  `json:"uses,omitzero" min:"1" max:"1024"`
	ExpiresInSecs int64  `json:"expiresInSecs,omitzero" min:"1" max:"315360000"`
	Player        string `json:"player,omitzero"`
	Replace       bool   `json:"replace,omitzero"`
}

func (o *Service) createInvite(ctx context.Context, asked InviteRequest) (Invite, error) {
	now, terms := time.Now(), access.Terms{Uses: asked.Uses}
	if asked.ExpiresInSecs > 0 {
		terms.ExpiresT = now.Unix() + asked.ExpiresInSecs
	}
	switch {
	case asked.Player == "" && asked.Replace:
		return Invite{}, invalidRequest("--replace needs --player")
	case asked.Player != "" && asked.Uses > 1:
		return Invite{}, invalidRequest("an invite for a player works only once")
	case asked.Player != "":
		p, err := o.findPlayer(asked.Player)
		if err != nil {
			return Invite{}, err
		}
		if p.Banned {
			return Invite{}, errors.New("that player is banned; unban them first")
		}
		terms.Player = p.Key
	}
	made, err := o.Access.Create(terms, asked.Replace, now)
	if err != nil {
		return Invite{}, err
	}
	if asked.Replace {
		o.disconnect(ctx, terms.Player, protocol.NotInvited)
	}
	o.Log.Info().Int64("inviteId", made.ID).Str("player", terms.Player).Bool("tokensRetired", asked.Replace).Msg("the operator made an invite")
	return o.withLink(made), o.saveAccess(ctx)
}

// A RevokeRequest closes an invite.
type RevokeRequest struct {
	Code       string `json:"code"`
	BanPlayers bool   `json:"banPlayers,omitzero"`
}

// RevokeResult is the invite, and the players whom it had let in.
type RevokeResult struct {
	Invite
	Players []Player `json:"players"`
}

func (o *Service) revokeInvite(ctx context.Context, r RevokeRequest) (RevokeResult, error) {
	for _, invite := range o.Access.Invites(time.Now()) {
		if strconv.FormatInt(invite.ID, 10) == r.Code { // no code is as short as an id
			r.Code = invite.Code
		}
	}
	var nameOf func(string) string
	if view := o.World.View(); r.BanPlayers {
		nameOf = func(key string) string { return game.NameIn(view, key) }
	}
	invite, banned, err := o.Access.Revoke(r.Code, nameOf, time.Now())
	if err != nil {
		return RevokeResult{}, InvalidRequestError{err}
	}
	// Side by side, as each waits for a drain, and a leaked invite may have let in thousands.
	var expelling sync.WaitGroup
	for _, key := range banned {
		expelling.Go(func() { o.disconnect(ctx, key, protocol.Banned) })
	}
	expelling.Wait()
	o.Log.Info().Int64("inviteId", invite.ID).Strs("banned", banned).Msg("the operator revoked an invite")
	return RevokeResult{o.withLink(invite), slices.DeleteFunc(o.players(), func(p Player) bool { return p.Invite != r.Code })}, o.saveAccess(ctx)
}
