package admin

import (
	"context"
	"strings"
	"time"

	"driftlands/internal/game"
	"driftlands/internal/protocol"
	"driftlands/internal/store/access"
	"driftlands/internal/store/activity"
)

// A CoHostRef is a co-host's name.
type CoHostRef struct {
	Name string `json:"name"`
}

// A NewCoHost is the only place where a co-host's key ever appears.
type NewCoHost struct {
	Name string `json:"name"`
	Key  string `json:"key"`
	Link string `json:"link"`
}

// CoHostLink returns what to send to a co-host. A browser does not send the part after the #.
func CoHostLink(gameURL, key string) string { return gameURL + "host/#key=" + key }

func (c *call) addCoHost(_ context.Context, ref CoHostRef) (NewCoHost, error) {
	name := strings.TrimSpace(ref.Name)
	if err := protocol.CheckName(name); err != nil {
		return NewCoHost{}, InvalidRequestError{err}
	}
	if game.NamesLookAlike(name, activity.Operator) || game.NamesLookAlike(name, "") {
		return NewCoHost{}, invalidRequest("a co-host needs a name that is neither blank nor %q", activity.Operator)
	}
	key, err := c.Access.AddCoHost(name, time.Now())
	if err != nil {
		return NewCoHost{}, InvalidRequestError{err}
	}
	c.log().Str("name", name).Msg("the operator added a co-host")
	c.note("coHostAdded", Player{}, "made %s a co-host", name)
	return NewCoHost{name, key, CoHostLink(c.URL(), key)}, nil
}

func (c *call) listCoHosts(context.Context, Empty) ([]access.CoHost, error) {
	return c.Access.CoHosts(), nil
}

// A RemovedCoHost says what a co-host has left behind.
type RemovedCoHost struct {
	Name           string  `json:"name"`
	RevokedInvites []int64 `json:"revokedInvites"`
	// Relinked are the characters that someone may have got through a return link of the co-host.
	Relinked []game.PlayerInfo `json:"relinked"`
}

func (c *call) removeCoHost(_ context.Context, ref CoHostRef) (RemovedCoHost, error) {
	removal, err := c.Access.RemoveCoHost(strings.TrimSpace(ref.Name), time.Now())
	if err != nil {
		return RemovedCoHost{}, InvalidRequestError{err}
	}
	result := RemovedCoHost{Name: removal.Name, RevokedInvites: removal.Revoked}
	for _, key := range removal.Relinked {
		p, _ := c.findPlayer(key) // a restore may have taken the character back
		p.Key = key
		result.Relinked = append(result.Relinked, p.PlayerInfo)
	}
	c.log().Str("name", removal.Name).Ints64("revokedInvites", removal.Revoked).Msg("the operator removed a co-host")
	c.note("coHostRemoved", Player{}, "removed the co-host %s", removal.Name)
	return result, nil
}
