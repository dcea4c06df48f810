package access

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"driftlands/internal/protocol"
)

const (
	minCodeLength = 8
	maxCodeLength = 128
)

// check holds a list that was read to the rules for making one, because it may come from anyone. Its errors name no code.
func (d document) check() error {
	if _, found := d.Invites[d.StandingInvite]; d.StandingInvite != "" && !found {
		return errors.New("the standing invite is not among the invites")
	}
	for code, terms := range d.Invites {
		length := utf8.RuneCountInString(code)
		switch {
		case length < minCodeLength || length > maxCodeLength:
			return fmt.Errorf("the code of invite %d must have %d to %d characters", terms.ID, minCodeLength, maxCodeLength)
		case terms.Uses < 0 || terms.Used < 0 || terms.ExpiresT < 0:
			return fmt.Errorf("invite %d has a negative number", terms.ID)
		case terms.Player != "" && terms.Uses != 1:
			return fmt.Errorf("invite %d is for a player, and so must work only once", terms.ID)
		}
	}
	if len(d.CoHosts) > maxCoHosts {
		return fmt.Errorf("it has more than the limit of %d co-hosts", maxCoHosts)
	}
	for name := range d.CoHosts {
		if err := protocol.CheckName(name); err != nil {
			return fmt.Errorf("the co-host %.64q has no valid name", name)
		}
	}
	return nil
}
