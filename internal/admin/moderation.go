package admin

import (
	"cmp"
	"context"
	"strings"
	"time"

	"driftlands/internal/base/display"
	"driftlands/internal/game"
	"driftlands/internal/protocol"
	"driftlands/internal/store/access"
)

// logAction takes an action like "kicked", the message for the server's own log, and what follows the player's name.
func (c *call) logAction(p Player, action, message, details string) {
	c.log().Str("player", p.Key).Str("name", p.Name).Msg(message)
	c.note(action, p, "%s %s%s", action, cmp.Or(p.Name, p.Key), details)
}

// forHowLong is "" for 0 seconds, which means until it is lifted.
func forHowLong(secs int64) string {
	if secs == 0 {
		return ""
	}
	return " for " + display.Length(secs)
}

// restrict changes a player's restrictions, and returns the player as they are then.
func (s *Service) restrict(p Player, change func(*access.Restrictions)) Player {
	s.Access.Restrict(p.Key, p.Name, change)
	return newPlayer(p.PlayerInfo, s.Access.Records()[p.Key])
}

// tell does nothing if the player is offline.
func (s *Service) tell(ctx context.Context, p Player, text string) {
	if p.Online {
		_ = s.applyUnsaved(ctx, game.Tell{Player: p.Key, Text: text}) // this fails only if the server is stopping
	}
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
	c.logAction(p, "kicked", "the operator kicked a player", "")
	return p, nil
}

// A BanRequest keeps a player out. It also closes the invite that they came by, unless KeepInvite is set.
type BanRequest struct {
	Player     string           `json:"player"`
	KeepInvite bool             `json:"keepInvite,omitzero"`
	ForSecs    int64            `json:"forSecs,omitzero" min:"1" max:"315360000"`
	Reason     access.BanReason `json:"reason,omitzero"`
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
	now := time.Now()
	untilT, reason := expiry(now, request.ForSecs), access.BanReason(strings.TrimSpace(string(request.Reason)))
	p.Online = false
	result := BanResult{Player: c.restrict(p, func(r *access.Restrictions) { r.Ban(untilT, reason) })}
	var standing string
	if !request.KeepInvite {
		result.ClosedInviteID, standing = c.Access.CloseInviteOf(p.Key, now)
	}
	if standing != "" {
		result.StandingLink = Link(c.URL(), standing)
	}
	result.InviteOpen = c.Access.IsUsable(p.Invite, now)
	c.disconnect(ctx, p.Key, protocol.Banned.With(c.Access.RestrictionsOf(p.Key, now).BanMessage(now)))
	if result.ClosedInviteID != 0 {
		c.note("revoked", Player{}, "revoked invite %d", result.ClosedInviteID)
	}
	details := forHowLong(request.ForSecs)
	if reason != "" {
		details += ": " + string(reason)
	}
	c.logAction(p, "banned", "the operator banned a player", details)
	return result, nil
}

func (c *call) unban(ctx context.Context, ref PlayerRef) (Player, error) {
	p, err := c.findPlayer(ref.Player)
	if err != nil {
		return p, err
	}
	if !p.Banned {
		c.isNoted = true // nothing has changed
		return p, nil
	}
	c.logAction(p, "unbanned", "the operator lifted a ban", "")
	return c.restrict(p, (*access.Restrictions).Unban), nil
}

// A MuteRequest keeps a player from chatting.
type MuteRequest struct {
	Player  string `json:"player"`
	ForSecs int64  `json:"forSecs,omitzero" min:"1" max:"315360000"`
}

func (c *call) mute(ctx context.Context, request MuteRequest) (Player, error) {
	p, err := c.findPlayerToStop(ctx, request.Player)
	if err != nil {
		return p, err
	}
	now := time.Now()
	p = c.restrict(p, func(r *access.Restrictions) { r.Mute(expiry(now, request.ForSecs)) })
	c.tell(ctx, p, c.Access.RestrictionsOf(p.Key, now).MuteMessage(now))
	c.logAction(p, "muted", "the operator muted a player", forHowLong(request.ForSecs))
	return p, nil
}

func (c *call) unmute(ctx context.Context, ref PlayerRef) (Player, error) {
	p, err := c.findPlayerToStop(ctx, ref.Player)
	if err != nil {
		return p, err
	}
	if !p.Muted {
		c.isNoted = true // nothing has changed
		return p, nil
	}
	c.tell(ctx, p, "You can chat again.")
	c.logAction(p, "unmuted", "the operator lifted a mute", "")
	return c.restrict(p, (*access.Restrictions).Unmute), nil
}
