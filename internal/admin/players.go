package admin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"driftlands/internal/game"
	"driftlands/internal/protocol"
	"driftlands/internal/store/activity"
)

// A PlayerRef is a player's key, or a name that only one player has.
type PlayerRef struct {
	Player string `json:"player"`
}

// A Player is someone whom the world or its access list knows.
type Player struct {
	game.PlayerInfo
	Banned    bool   `json:"banned" show:"cohost"`
	Invite    string `json:"invite" show:"cohost"` // the code that let them in, if that is known
	AdmittedT int64  `json:"admittedT" show:"cohost"`
}

func (s *Service) players() (players []Player) {
	records := s.Access.Records()
	for _, person := range game.PlayersIn(s.World.View()) {
		r := records[person.Key]
		players = append(players, Player{person, r.Banned, r.Invite, r.AdmittedT})
		delete(records, person.Key)
	}
	for key, r := range records { // those who were admitted but have no character, as after a restore
		players = append(players, Player{game.PlayerInfo{Key: key, Name: r.Name}, r.Banned, r.Invite, r.AdmittedT})
	}
	slices.SortFunc(players, func(a, b Player) int {
		return cmp.Or(strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), strings.Compare(a.Key, b.Key))
	})
	return players
}

func (c *call) listPlayers(context.Context, Empty) ([]Player, error) { return c.players(), nil }

// findPlayer prefers a key, so that nobody can hide behind a name that is another's key.
func (s *Service) findPlayer(choice string) (found Player, err error) {
	players := s.players()
	if i := slices.IndexFunc(players, func(p Player) bool { return p.Key == choice }); i >= 0 {
		return players[i], nil
	}
	var keys []string
	// A name that only looks like the typed one counts if nobody has that very name.
	for _, matches := range []func(a, b string) bool{game.SameName, game.NamesLookAlike} {
		for _, p := range players {
			if p.Name != "" && matches(p.Name, strings.TrimSpace(choice)) {
				found = p
				keys = append(keys, p.Key)
			}
		}
		if len(keys) > 0 {
			break
		}
	}
	switch len(keys) {
	case 0:
		return Player{}, invalidRequest("nobody is called %q; `driftlandsd players` lists them", choice)
	case 1:
		return found, nil
	}
	return Player{}, invalidRequest("several players are called %q; give one of their keys: %s",
		choice, strings.Join(keys, ", "))
}

// findPlayerEver is findPlayer, and also takes a former name. It refuses a name that has passed from one player to
// another, unless the log has nothing of the earlier one since sinceT.
func (s *Service) findPlayerEver(ctx context.Context, choice string, sinceT int64) (Player, error) {
	present, notFound := s.findPlayer(choice)
	if present.Key == choice && notFound == nil {
		return present, nil
	}
	timeline, _, err := s.timeline(ctx) // which writes a rename that has just happened
	if err != nil {
		return Player{}, err
	}
	keys, err := s.formerOwners(ctx, choice)
	if err != nil {
		return Player{}, err
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return key == present.Key })
	switch {
	case len(keys) == 0:
		return present, notFound
	case len(keys) == 1 && notFound != nil:
		return s.findPlayer(keys[0])
	case notFound == nil:
		entries, err := timeline.List(ctx, activity.Filter{Players: keys, SinceT: sinceT}, 1)
		if len(entries) == 0 {
			return present, err
		}
		keys = append(keys, present.Key)
	}
	for i, key := range keys {
		keys[i] = fmt.Sprintf("%s (now %q)", key, game.NameIn(s.World.View(), key))
	}
	return Player{}, invalidRequest("several players have been called %q; give one of their keys: %s",
		choice, strings.Join(keys, ", "))
}

// findPlayerToStop is findPlayer, and also takes a former name that nobody has now.
func (s *Service) findPlayerToStop(ctx context.Context, choice string) (Player, error) {
	p, notFound := s.findPlayer(choice)
	if notFound == nil {
		return p, nil
	}
	// An ambiguous name stays an error, even if it was once another player's too.
	if slices.ContainsFunc(s.players(), func(p Player) bool { return game.NamesLookAlike(p.Name, choice) }) {
		return p, notFound
	}
	if p, err := s.findPlayerEver(ctx, choice, 0); err == nil {
		return p, nil
	}
	return p, notFound
}

// logAction takes an action like "kicked", and the message for the server's own log.
func (c *call) logAction(p Player, action, message string) {
	c.log().Str("player", p.Key).Str("name", p.Name).Msg(message)
	c.note(action, p, "%s %s", action, cmp.Or(p.Name, p.Key))
}

// disconnect does nothing if the player is offline.
func (s *Service) disconnect(ctx context.Context, key string, reason protocol.Close) {
	// After an error the kick is still queued, or the server is stopping.
	_ = s.applyUnsaved(ctx, game.Kick{Player: key, Reason: reason})
}

func (c *call) kick(ctx context.Context, ref PlayerRef) (Player, error) {
	p, err := c.findPlayerToStop(ctx, ref.Player)
	if err != nil {
		return p, err
	}
	if err := c.applyUnsaved(ctx, game.Kick{Player: p.Key, Reason: protocol.Kicked}); err != nil {
		return p, err
	}
	p.Online = false
	c.logAction(p, "kicked", "the operator kicked a player")
	return p, nil
}

// A BanRequest keeps a player out. It also closes the invite that they came by, unless KeepInvite is set.
type BanRequest struct {
	Player     string `json:"player"`
	KeepInvite bool   `json:"keepInvite,omitzero"`
}

// A BanResult is the player, and what became of their invite.
type BanResult struct {
	Player
	// InviteOpen is set if their invite would let them in again under another name.
	InviteOpen bool `json:"inviteOpen" show:"cohost"`
	// ClosedInviteID is the invite that the ban has closed. If that was the standing invite, StandingLink is the new one.
	ClosedInviteID int64  `json:"closedInviteId,omitzero" show:"cohost"`
	StandingLink   string `json:"standingLink,omitzero" show:"cohost"`
}

func (c *call) ban(ctx context.Context, request BanRequest) (BanResult, error) {
	p, err := c.findPlayerToStop(ctx, request.Player)
	if err != nil {
		return BanResult{}, err
	}
	p.Banned = true
	p.Online = false
	result := BanResult{Player: p}
	c.Access.SetBanned(p.Key, p.Name, true)
	var standing string
	if !request.KeepInvite {
		result.ClosedInviteID, standing = c.Access.CloseInviteOf(p.Key, time.Now())
	}
	if standing != "" {
		result.StandingLink = Link(c.URL(), standing)
	}
	result.InviteOpen = c.Access.IsUsable(p.Invite, time.Now())
	c.disconnect(ctx, p.Key, protocol.Banned)
	if result.ClosedInviteID != 0 {
		c.note("revoked", Player{}, "revoked invite %d", result.ClosedInviteID)
	}
	c.logAction(p, "banned", "the operator banned a player")
	return result, nil
}

func (c *call) unban(ctx context.Context, ref PlayerRef) (Player, error) {
	p, err := c.findPlayer(ref.Player)
	if err != nil {
		return p, err
	}
	p.Banned = false
	c.Access.SetBanned(p.Key, p.Name, false)
	c.logAction(p, "unbanned", "the operator lifted a ban")
	return p, nil
}

// A GiveRequest puts items in a player's bag. It is also the result, with the player's key.
type GiveRequest struct {
	Player string `json:"player"`
	ItemID string `json:"itemId"`
	Count  int64  `json:"count" min:"1"`
}

func (c *call) give(ctx context.Context, request GiveRequest) (GiveRequest, error) {
	p, err := c.findPlayer(request.Player)
	if err != nil {
		return request, err
	}
	request.Player = p.Key
	if request.ItemID, err = c.World.FindItem(request.ItemID); err != nil {
		return request, InvalidRequest(err)
	}
	if err := c.apply(ctx, game.Give{Player: p.Key, Item: request.ItemID, Count: request.Count, By: c.caller.Name}); err != nil {
		return request, err
	}
	c.isNoted = true // by the rules
	c.log().Str("player", p.Key).Str("name", p.Name).Str("itemId", request.ItemID).Int64("count", request.Count).
		Msg("the operator gave items")
	return request, nil
}
