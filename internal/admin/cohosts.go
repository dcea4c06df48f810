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

func (s *Service) addCoHost(_ context.Context, ref CoHostRef) (NewCoHost, error) {
	name := strings.TrimSpace(ref.Name)
	if err := protocol.CheckName(name); err != nil {
		return NewCoHost{}, InvalidRequestError{err}
	}
	if game.NamesLookAlike(name, activity.Operator) || game.NamesLookAlike(name, "") {
		return NewCoHost{}, invalidRequest("a co-host needs a name that is neither blank nor %q", activity.Operator)
	}
	key, err := s.Access.AddCoHost(name, time.Now())
	if err != nil {
		return NewCoHost{}, InvalidRequestError{err}
	}
	s.Log.Info().Str("name", name).Msg("the operator added a co-host")
	s.note("coHostAdded", Player{}, "made %s a co-host", name)
	return NewCoHost{name, key, CoHostLink(s.URL(), key)}, nil
}

func (s *Service) listCoHosts(context.Context, Empty) ([]access.CoHost, error) {
	return s.Access.CoHosts(), nil
}

// A RemovedCoHost says what a co-host has left behind.
type RemovedCoHost struct {
	Name           string  `json:"name"`
	RevokedInvites []int64 `json:"revokedInvites"`
	// Relinked are the characters that someone may have got through a return link of the co-host.
	Relinked []game.PlayerInfo `json:"relinked"`
}

func (s *Service) removeCoHost(_ context.Context, ref CoHostRef) (RemovedCoHost, error) {
	removal, err := s.Access.RemoveCoHost(strings.TrimSpace(ref.Name), time.Now())
	if err != nil {
		return RemovedCoHost{}, InvalidRequestError{err}
	}
	result := RemovedCoHost{Name: removal.Name, RevokedInvites: removal.Revoked}
	for _, key := range removal.Relinked {
		p, _ := s.findPlayer(key) // a restore may have taken the character back
		p.Key = key
		result.Relinked = append(result.Relinked, p.PlayerInfo)
	}
	s.Log.Info().Str("name", removal.Name).Ints64("revokedInvites", removal.Revoked).Msg("the operator removed a co-host")
	s.note("coHostRemoved", Player{}, "removed the co-host %s", removal.Name)
	return result, nil
}
