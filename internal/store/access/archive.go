package access

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"driftlands/internal/base/jsonfile"
)

// hashOfCode returns the key of an invite whose code is hidden.
func hashOfCode(code string) string { return "hash-" + KeyOf(code) }

// WithoutCodes returns a list for an archive, which may be found by anyone. A generated invite is kept under its hash,
// and still works. Any other code might be guessed from its hash, so its invite is closed. There is no standing invite.
// A revoked code keeps its hash, which lets nobody in, so that a setting cannot bring it back.
func WithoutCodes(text []byte) ([]byte, error) {
	var doc document
	if err := decode(FileName, text, &doc); err != nil {
		return nil, err
	}
	keys := map[string]string{} // by code
	invites := map[string]InviteTerms{}
	for code, terms := range doc.Invites {
		switch {
		case terms.CodeHidden:
			keys[code] = code
		case terms.Revoked, !terms.Standing && generatedPattern.MatchString(code):
			keys[code] = hashOfCode(code)
		default:
			keys[code] = fmt.Sprint("left-out-", terms.ID)
			terms.Revoked = !terms.Standing
		}
		terms.CodeHidden = true
		invites[keys[code]] = terms
	}
	for key, record := range doc.Players {
		record.Invite = keys[record.Invite]
		doc.Players[key] = record
	}
	doc.StandingInvite = ""
	doc.Invites = invites
	return jsonfile.EncodeIndented(doc), nil
}

var (
	secretInLink = regexp.MustCompile(`([#&](?:invite|token|key)=)[^\s&]+`)
	randomWord   = regexp.MustCompile(`(` + returnPrefix + `)?[A-Z2-7]{16,}`)
)

// HideSecrets takes invite codes, co-hosts' keys and the secrets of links out of text that may get into an archive.
func (l *List) HideSecrets(text string) string {
	const hidden = "(hidden)"
	text = secretInLink.ReplaceAllString(text, "${1}"+hidden)
	l.mu.Lock()
	defer l.mu.Unlock()
	for code := range l.doc.Invites {
		text = strings.ReplaceAll(text, code, hidden)
	}
	return randomWord.ReplaceAllStringFunc(text, func(word string) string {
		isSecret := l.doc.Invites[hashOfCode(word)].CodeHidden
		for _, coHost := range l.doc.CoHosts {
			isSecret = isSecret || coHost.KeyHash == hashOfKey(word)
		}
		if isSecret {
			return hidden
		}
		return word
	})
}

// reveal gives a hidden invite its code back, once somebody has presented that code.
func (l *List) reveal(code string) {
	hash := hashOfCode(code)
	terms, found := l.doc.Invites[hash]
	if !found || !terms.CodeHidden {
		return
	}
	terms.CodeHidden = false
	delete(l.doc.Invites, hash)
	l.doc.Invites[code] = terms
	for key, record := range l.doc.Players {
		if record.Invite == hash {
			record.Invite = code
			l.doc.Players[key] = record
		}
	}
	l.unsaved = true
}

// WithRestrictions returns a list that also has the bans, mutes, revoked invites and retired tokens of a list that was
// archived at archivedT, and lacks the co-hosts who were removed from that. It returns nil for no change, or if a list is damaged.
func WithRestrictions(text, archived []byte, archivedT int64) []byte {
	var doc, other document
	if decode(FileName, text, &doc) != nil || decode(FileName, archived, &other) != nil {
		return nil
	}
	before := jsonfile.EncodeIndented(doc)
	for key, record := range other.Players {
		if own := doc.Players[key]; record.Banned || record.Muted {
			own.add(record.Restrictions)
			own.Name = cmp.Or(own.Name, record.Name)
			doc.Players[key] = own
		}
	}
	for hash, binding := range other.Tokens {
		if !binding.Retired {
			continue
		}
		if player := binding.Player; !doc.Tokens[hash].Retired && doc.Passphrases[player] != other.Passphrases[player] {
			delete(doc.Passphrases, player) // whoever had the token may have set it
		}
		doc.Tokens[hash] = binding
	}
	maps.DeleteFunc(doc.CoHosts, func(name string, own coHostRecord) bool {
		return own.CreatedT <= archivedT && other.CoHosts[name] != own
	})
	revokedT := map[int64]int64{} // when each revoked invite was made, by its id; an archive has no codes
	for _, terms := range other.Invites {
		if terms.Revoked {
			revokedT[terms.ID] = terms.CreatedT
		}
	}
	for code, terms := range doc.Invites {
		if createdT, found := revokedT[terms.ID]; found && createdT == terms.CreatedT && !terms.Revoked {
			terms.Revoked = true
			doc.Invites[code] = terms
			if code == doc.StandingInvite {
				doc.StandingInvite = "" // the next start makes another
			}
		}
	}
	if after := jsonfile.EncodeIndented(doc); !bytes.Equal(after, before) {
		return after
	}
	return nil
}
