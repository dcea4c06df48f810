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
	Banned    bool   `json:"banned"`
	Invite    string `json:"invite"` // the code that let them in, if that is known
	AdmittedT int64  `json:"admittedT"`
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

func (s *Service) listPlayers(context.Context, Empty) ([]Player, error) { return s.players(), nil }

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
func (s *Service) logAction(p Player, action, message string) {
	s.Log.Info().Str("player", p.Key).Str("name", p.Name).Msg(message)
	s.note(action, p, "%s %s", action, cmp.Or(p.Name, p.Key))
}

// disconnect does nothing if the player is offline.
func (s *Service) disconnect(ctx context.Context, key string, reason protocol.Close) {
	// After an error the kick is still queued, or the server is stopping.
	_ = s.applyUnsaved(ctx, game.Kick{Player: key, Reason: reason})
}

func (s *Service) kick(ctx context.Context, ref PlayerRef) (Player, error) {
	p, err := s.findPlayerToStop(ctx, ref.Player)
	if err != nil {
		return p, err
	}
	if err := s.applyUnsaved(ctx, game.Kick{Player: p.Key, Reason: protocol.Kicked}); err != nil {
		return p, err
	}
	p.Online = false
	s.logAction(p, "kicked", "the operator kicked a player")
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
	InviteOpen bool `json:"inviteOpen"`
	// ClosedInviteID is the invite that the ban has closed. If that was the standing invite, StandingLink is the new one.
	ClosedInviteID int64  `json:"closedInviteId,omitzero"`
	StandingLink   string `json:"standingLink,omitzero"`
}

func (s *Service) ban(ctx context.Context, request BanRequest) (BanResult, error) {
	p, err := s.findPlayerToStop(ctx, request.Player)
	if err != nil {
		return BanResult{}, err
	}
	p.Banned = true
	p.Online = false
	result := BanResult{Player: p}
	s.Access.SetBanned(p.Key, p.Name, true)
	var standing string
	if !request.KeepInvite {
		result.ClosedInviteID, standing = s.Access.CloseInviteOf(p.Key, time.Now())
	}
	if standing != "" {
		result.StandingLink = Link(s.URL(), standing)
	}
	result.InviteOpen = s.Access.IsUsable(p.Invite, time.Now())
	s.disconnect(ctx, p.Key, protocol.Banned)
	if result.ClosedInviteID != 0 {
		s.note("revoked", Player{}, "revoked invite %d", result.ClosedInviteID)
	}
	s.logAction(p, "banned", "the operator banned a player")
	return result, nil
}

func (s *Service) unban(ctx context.Context, ref PlayerRef) (Player, error) {
	p, err := s.findPlayer(ref.Player)
	if err != nil {
		return p, err
	}
	p.Banned = false
	s.Access.SetBanned(p.Key, p.Name, false)
	s.logAction(p, "unbanned", "the operator lifted a ban")
	return p, nil
}

// A GiveRequest puts items in a player's bag. It is also the result, with the player's key.
type GiveRequest struct {
	Player string `json:"player"`
	ItemID string `json:"itemId"`
	Count  int64  `json:"count" min:"1"`
}

func (s *Service) give(ctx context.Context, request GiveRequest) (GiveRequest, error) {
	p, err := s.findPlayer(request.Player)
	if err != nil {
		return request, err
	}
	request.Player = p.Key
	if request.ItemID, err = s.World.FindItem(request.ItemID); err != nil {
		return request, InvalidRequest(err)
	}
	if err := s.apply(ctx, game.Give{Player: p.Key, Item: request.ItemID, Count: request.Count, By: s.by()}); err != nil {
		return request, err
	}
	s.Log.Info().Str("player", p.Key).Str("name", p.Name).Str("itemId", request.ItemID).Int64("count", request.Count).
		Msg("the operator gave items")
	return request, nil
}
