package access

import (
	"regexp"
	"strings"
)

const hiddenSecret = "[hidden]"

// secretPattern matches the secret part of a link, and whatever may be a generated invite code or a co-host's key.
var secretPattern = regexp.MustCompile(`#(invite|key)=\S+|[A-Z2-7]{16,}`)

// HideSecrets returns a line of chat without invite codes and co-hosts' keys, for readers who are not in the game.
// Only the standing invite can be a code that the host chose. This needs no List, so the loop may call it.
func HideSecrets(text, standingInvite string) string {
	if standingInvite != "" {
		text = strings.ReplaceAll(text, standingInvite, hiddenSecret)
	}
	return secretPattern.ReplaceAllLiteralString(text, hiddenSecret)
}
