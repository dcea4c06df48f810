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
)

// PlayerRef is a player's key, or a name that only one has.
type PlayerRef struct {
	Player string `json:"player"`
}

// A Player is one whom the world or its access list knows.
type Player struct {
	game.PlayerInfo
	Banned    bool   `json:"banned"`
	Invite    string `json:"invite"` // the code that let them in, if that is known
	AdmittedT int64  `json:"admittedT"`
}

func (o *Service) players() (players []Player) {
	records := o.Access.Records()
	for _, person := range game.PlayersIn(o.World.View()) {
		r := records[person.Key]
		players = append(players, Player{person, r.Banned, r.Invite, r.AdmittedT})
		delete(records, person.Key)
	}
	for key, r := range records { // who never got a place, or came after a snapshot that was restored
		players = append(players, Player{game.PlayerInfo{Key: key, Name: r.Name}, r.Banned, r.Invite, r.AdmittedT})
	}
	slices.SortFunc(players, func(a, b Player) int {
		return cmp.Or(strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), strings.Compare(a.Key, b.Key))
	})
	return players
}

func (o *Service) listPlayers(context.Context, Empty) ([]Player, error) { return o.players(), nil }

// findPlayer prefers a key, so that nobody can hide behind a name that is another's key.
func (o *Service) findPlayer(choice string) (found Player, err error) {
	players := o.players()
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
	return Player{}, invalidRequest("several players are called %q; give one of their keys: %s", choice, strings.Join(keys, ", "))
}

func (o *Service) logAction(p Player, action string) {
	o.Log.Info().Str("player", p.Key).Str("name", p.Name).Msg(action)
}

// disconnect does not mind if they are away.
func (o *Service) disconnect(ctx context.Context, key string, reason protocol.Close) {
	_, _ = o.World.Apply(ctx, game.Kick{Player: key, Reason: reason}) // it is queued, or the server is stopping
}

func (o *Service) kick(ctx context.Context, who PlayerRef) (Player, error) {
	p, err := o.findPlayer(who.Player)
	if err != nil {
		return p, err
	}
	if err := o.apply(ctx, game.Kick{Player: p.Key, Reason: protocol.Kicked}); err != nil {
		return p, err
	}
	p.Online = false
	o.logAction(p, "the operator kicked a player")
	return p, nil
}

// BanResult is a player, and whether their invite would let them in as somebody new.
type BanResult struct {
	Player
	InviteOpen bool `json:"inviteOpen"`
}

func (o *Service) ban(ctx context.Context, who PlayerRef) (BanResult, error) {
	p, err := o.findPlayer(who.Player)
	if err != nil {
		return BanResult{}, err
	}
	o.Access.SetBanned(p.Key, p.Name, true)
	o.disconnect(ctx, p.Key, protocol.Banned)
	o.logAction(p, "the operator banned a player")
	p.Banned, p.Online = true, false
	return BanResult{p, o.Access.IsOpen(p.Invite, time.Now())}, o.saveAccess(ctx)
}

func (o *Service) unban(ctx context.Context, who PlayerRef) (Player, error) {
	p, err := o.findPlayer(who.Player)
	if err != nil {
		return p, err
	}
	p.Banned = false
	o.Access.SetBanned(p.Key, p.Name, false)
	o.logAction(p, "the operator lifted a ban")
	return p, o.saveAccess(ctx)
}

// A GiveRequest is items for a player's bag. In the answer, Player is their key.
type GiveRequest struct {
	Player string `json:"player"`
	ItemID string `json:"itemId"`
	Count  int64  `json:"count" min:"1"`
}

func (o *Service) give(ctx context.Context, gift GiveRequest) (GiveRequest, error) {
	p, err := o.findPlayer(gift.Player)
	if err != nil {
		return gift, err
	}
	gift.Player = p.Key
	if err := o.apply(ctx, game.Give{Player: p.Key, Item: gift.ItemID, Count: gift.Count}); err != nil {
		return gift, err
	}
	o.Log.Info().Str("player", p.Key).Str("name", p.Name).Str("itemId", gift.ItemID).Int64("count", gift.Count).Msg("the operator gave items")
	_, err = o.World.Save(ctx)
	if err != nil && o.Server != nil {
		err = fmt.Errorf("it is in their bag, so do not give it again, but %w", err)
	}
	return gift, err
}
