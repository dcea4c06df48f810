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

// A CoHostRequest makes a co-host.
type CoHostRequest struct {
	Name     string `json:"name"`
	ReadOnly bool   `json:"readOnly,omitzero"`
}

// A NewCoHost is the only place where a co-host's key ever appears.
type NewCoHost struct {
	Name     string `json:"name"`
	Key      string `json:"key"`
	ReadOnly bool   `json:"readOnly"`
	Link     string `json:"link"`
}

// LinkAt returns the link of the host page, whose part after the # a browser does not send.
// That page is of no use with a read-only key, so such a key gets the address of the events.
func (n NewCoHost) LinkAt(gameURL string) string {
	if n.ReadOnly {
		return gameURL + "host/api/events"
	}
	return gameURL + "host/#key=" + n.Key
}

func (c *call) addCoHost(_ context.Context, request CoHostRequest) (NewCoHost, error) {
	name := strings.TrimSpace(request.Name)
	if err := protocol.CheckName(name); err != nil {
		return NewCoHost{}, InvalidRequestError{err}
	}
	if game.NamesLookAlike(name, activity.Operator) || game.NamesLookAlike(name, "") {
		return NewCoHost{}, invalidRequest("a co-host needs a name that is neither blank nor %q", activity.Operator)
	}
	key, err := c.Access.AddCoHost(name, request.ReadOnly, time.Now())
	if err != nil {
		return NewCoHost{}, InvalidRequestError{err}
	}
	c.log().Str("name", name).Bool("readOnly", request.ReadOnly).Msg("the operator added a co-host")
	if request.ReadOnly {
		c.note("coHostAdded", Player{}, "made a read-only key for %s", name)
	} else {
		c.note("coHostAdded", Player{}, "made %s a co-host", name)
	}
	added := NewCoHost{Name: name, Key: key, ReadOnly: request.ReadOnly}
	added.Link = added.LinkAt(c.URL())
	return added, nil
}

func (c *call) listCoHosts(context.Context, Empty) ([]access.CoHost, error) {
	return c.Access.CoHosts(), nil
}

// A RemovedCoHost says what a co-host has left behind.
type RemovedCoHost struct {
	Name           string  `json:"name"`
	ReadOnly       bool    `json:"readOnly"`
	RevokedInvites []int64 `json:"revokedInvites"`
	// Relinked are the characters that someone may have got through a return link of the co-host.
	Relinked []game.PlayerInfo `json:"relinked"`
}

func (c *call) removeCoHost(_ context.Context, ref CoHostRef) (RemovedCoHost, error) {
	removal, err := c.Access.RemoveCoHost(strings.TrimSpace(ref.Name), time.Now())
	if err != nil {
		return RemovedCoHost{}, InvalidRequestError{err}
	}
	if c.Streams != nil {
		c.Streams.EndStreamsOf(removal.Name)
	}
	result := RemovedCoHost{Name: removal.Name, ReadOnly: removal.ReadOnly, RevokedInvites: removal.Revoked}
	for _, key := range removal.Relinked {
		p, _ := c.findPlayer(key) // a restore may have taken the character back
		p.Key = key
		result.Relinked = append(result.Relinked, p.PlayerInfo)
	}
	c.log().Str("name", removal.Name).Ints64("revokedInvites", removal.Revoked).Msg("the operator removed a co-host")
	c.note("coHostRemoved", Player{}, "removed the co-host %s", removal.Name)
	return result, nil
}
