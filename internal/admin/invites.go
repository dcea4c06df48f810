package admin

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"driftlands/internal/game"
	"driftlands/internal/protocol"
	"driftlands/internal/store/access"
)

// An Invite is an invite with its link.
type Invite struct {
	access.Invite
	Link string `json:"link" show:"cohost"`
	Name string `json:"name,omitzero" show:"cohost"` // of its Player
}

// Link returns what to send to a friend.
func Link(gameURL, code string) string {
	return gameURL + "#invite=" + strings.ReplaceAll(url.QueryEscape(code), "+", "%20")
}

func (s *Service) withLink(invite access.Invite) Invite {
	shown := Invite{Invite: invite, Name: game.NameIn(s.World.View(), invite.Player)}
	if !invite.CodeHidden {
		shown.Link = Link(s.URL(), invite.Code)
	}
	return shown
}

func (c *call) listInvites(context.Context, Empty) (all []Invite, _ error) {
	for _, invite := range c.Access.Invites(time.Now()) {
		shown := c.withLink(invite)
		// A co-host who wants a way into a character must make a link of their own, which the list then records.
		if c.caller.Role != Operator && invite.Player != "" && invite.CoHost != c.caller.Name {
			shown.Code, shown.Link = "", ""
		}
		all = append(all, shown)
	}
	return all, nil
}

// An InviteRequest describes a new invite. An empty one lets in any number of people until it is revoked.
type InviteRequest struct {
	Uses          int64        `json:"uses,omitzero" min:"1" max:"1024"`
	ExpiresInSecs int64        `json:"expiresInSecs,omitzero" min:"1" max:"315360000"`
	Player        PlayerChoice `json:"player,omitzero"`
	Replace       bool         `json:"replace,omitzero"`
}

// A PlayerChoice is a player's name or key, in a request that means something else without one.
type PlayerChoice string

// Check implements jsonfile.Checker.
func (p PlayerChoice) Check() error {
	if p == "" {
		return errors.New("cannot be empty")
	}
	return nil
}

func (c *call) createInvite(ctx context.Context, request InviteRequest) (Invite, error) {
	now := time.Now()
	terms := access.InviteTerms{Uses: request.Uses, ExpiresT: expiry(now, request.ExpiresInSecs)}
	if c.caller.Role == CoHost {
		terms.CoHost = c.caller.Name
	}
	var p Player
	switch {
	case request.Player == "" && request.Replace:
		return Invite{}, invalidRequest("--replace needs --player or --all-players")
	case request.Player != "" && request.Uses > 1:
		return Invite{}, invalidRequest("an invite for a player works only once")
	case request.Player != "":
		var err error
		if p, err = c.findPlayer(string(request.Player)); err != nil {
			return Invite{}, err
		}
		if p.Banned {
			return Invite{}, Refusal("that player is banned; unban them first")
		}
		terms.Player = p.Key
	}
	made, err := c.Access.Create(terms, request.Replace, now)
	if errors.Is(err, access.ErrOnlyHostMayInvite) {
		return Invite{}, Refusal(err.Error())
	} else if err != nil {
		return Invite{}, err
	}
	if request.Replace {
		c.disconnect(ctx, terms.Player, protocol.NotInvited)
	}
	c.log().Int64("inviteId", made.ID).Str("player", terms.Player).Bool("tokensRetired", request.Replace).
		Msg("the operator made an invite")
	switch {
	case request.Replace:
		c.note("relinked", p, "shut out the browsers of %s, and made return link %d", p.Name, made.ID)
	case p.Key != "":
		c.note("invited", p, "made return link %d for %s", made.ID, p.Name)
	default:
		c.note("invited", p, "made invite %d", made.ID)
	}
	return c.withLink(made), nil
}

// An AllPlayersRequest asks for a return link for every player who has a character and is not banned.
type AllPlayersRequest struct {
	ExpiresInSecs int64 `json:"expiresInSecs,omitzero" min:"1" max:"315360000"`
	Replace       bool  `json:"replace,omitzero"`
}

func (c *call) inviteAllPlayers(ctx context.Context, request AllPlayersRequest) (all []Invite, _ error) {
	now := time.Now()
	view := c.World.View()
	var disconnecting sync.WaitGroup
	defer disconnecting.Wait()
	for _, p := range c.players() {
		if p.Banned || game.NameIn(view, p.Key) == "" {
			continue
		}
		terms := access.InviteTerms{Player: p.Key, ExpiresT: expiry(now, request.ExpiresInSecs)}
		made, err := c.Access.Create(terms, request.Replace, now)
		if err != nil {
			return nil, err
		}
		if request.Replace {
			disconnecting.Go(func() { c.disconnect(ctx, p.Key, protocol.NotInvited) })
		}
		all = append(all, c.withLink(made))
	}
	c.log().Int("invites", len(all)).Bool("tokensRetired", request.Replace).Msg("the operator made a return link for every player")
	if request.Replace {
		c.note("relinked", Player{}, "shut out every player's browsers, and made a return link for each")
	} else {
		c.note("invited", Player{}, "made a return link for every player")
	}
	return all, nil
}

// expiry returns 0, which means the default, for 0 seconds.
func expiry(now time.Time, secs int64) int64 {
	if secs == 0 {
		return 0
	}
	return now.Unix() + secs
}

// A RevokeRequest closes an invite.
type RevokeRequest struct {
	Code       string `json:"code"`
	BanPlayers bool   `json:"banPlayers,omitzero"`
}

// A RevokeResult is the invite, and the players whom it had let in.
type RevokeResult struct {
	Invite
	Players []Player `json:"players" show:"cohost"`
}

func (c *call) revokeInvite(ctx context.Context, r RevokeRequest) (RevokeResult, error) {
	for _, invite := range c.Access.Invites(time.Now()) {
		if strconv.FormatInt(invite.ID, 10) == r.Code { // no code is as short as an id
			r.Code = invite.Code
		}
	}
	var nameOf func(string) string
	if view := c.World.View(); r.BanPlayers {
		nameOf = func(key string) string { return game.NameIn(view, key) }
	}
	before := c.Access.Records()
	invite, banned, err := c.Access.Revoke(r.Code, nameOf, time.Now())
	if err != nil {
		return RevokeResult{}, InvalidRequestError{err}
	}
	// In parallel, because each waits for a drain, and a leaked invite may have let in thousands.
	var disconnecting sync.WaitGroup
	for _, key := range banned {
		disconnecting.Go(func() { c.disconnect(ctx, key, protocol.Banned) })
	}
	disconnecting.Wait()
	c.log().Int64("inviteId", invite.ID).Strs("banned", banned).Msg("the operator revoked an invite")
	admitted := slices.DeleteFunc(c.players(), func(p Player) bool { return p.Invite != r.Code })
	c.note("revoked", Player{}, "revoked invite %d", invite.ID)
	for _, p := range admitted {
		if r.BanPlayers && !before[p.Key].Banned {
			c.note("banned", p, "banned %s", cmp.Or(p.Name, p.Key))
		}
	}
	return RevokeResult{c.withLink(invite), admitted}, nil
}
