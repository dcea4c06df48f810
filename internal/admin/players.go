package admin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"driftlands/internal/game"
	"driftlands/internal/store/access"
	"driftlands/internal/store/activity"
)

// A PlayerRef is a player's key, or a name that only one player has.
type PlayerRef struct {
	Player string `json:"player"`
}

// A Player is someone whom the world or its access list knows.
type Player struct {
	game.PlayerInfo
	Banned       bool             `json:"banned" show:"cohost"`
	BannedUntilT int64            `json:"bannedUntilT,omitzero" show:"cohost"`
	BanReason    access.BanReason `json:"banReason,omitzero" show:"cohost"`
	Muted        bool             `json:"muted" show:"cohost"`
	MutedUntilT  int64            `json:"mutedUntilT,omitzero" show:"cohost"`
	Invite       string           `json:"invite" show:"cohost"` // the code that let them in, if that is known
	AdmittedT    int64            `json:"admittedT" show:"cohost"`
	// NeedsReturnLink is set if all their tokens are retired, and they have neither a passphrase nor an open return link.
	NeedsReturnLink bool `json:"needsReturnLink,omitzero" show:"cohost"`
}

func newPlayer(info game.PlayerInfo, r access.PlayerRecord) Player {
	return Player{info, r.Banned, r.BannedUntilT, r.BanReason, r.Muted, r.MutedUntilT, r.Invite, r.AdmittedT, false}
}

func (s *Service) players() (players []Player) {
	records := s.Access.Records()
	needLinks := s.Access.NeedReturnLinks(game.PlayerKeysIn(s.World.View()), time.Now())
	for _, person := range game.PlayersIn(s.World.View()) {
		p := newPlayer(person, records[person.Key])
		p.NeedsReturnLink = needLinks[p.Key]
		players = append(players, p)
		delete(records, person.Key)
	}
	for key, r := range records { // those who were admitted but have no character, as after a restore
		players = append(players, newPlayer(game.PlayerInfo{Key: key, Name: r.Name}, r))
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
	view, typed := s.World.View(), strings.TrimSpace(choice)
	for _, matches := range []func(Player) bool{ // the first test that anyone passes decides
		func(p Player) bool { return game.SameName(game.NameIn(view, p.Key), typed) },
		func(p Player) bool { return game.SameName(p.Name, typed) }, // also a player without a character
		func(p Player) bool { return game.NamesLookAlike(p.Name, typed) },
	} {
		for _, p := range players {
			if p.Name != "" && typed != "" && matches(p) {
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
