package access

import (
	"fmt"

	"driftlands/internal/jsonfile"
)

// hashOfCode returns the key of an invite whose code is hidden.
func hashOfCode(code string) string { return "hash-" + KeyOf(code) }

// WithoutCodes returns a list for an archive, which may be found by anyone. A generated invite is kept under its hash,
// and still works. Any other code might be guessed from its hash, so its invite is closed. There is no standing invite.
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
		case !terms.Standing && generatedPattern.MatchString(code):
			keys[code] = hashOfCode(code)
		default:
			keys[code] = fmt.Sprint("left-out-", terms.ID)
			terms.Revoked = terms.Revoked || !terms.Standing
		}
		terms.CodeHidden = true
		invites[keys[code]] = terms
	}
	for key, record := range doc.Players {
		record.Invite = keys[record.Invite]
		doc.Players[key] = record
	}
	doc.AccessFormatVersion = hiddenCodesFormatVersion
	doc.StandingInvite = ""
	doc.Invites = invites
	return jsonfile.EncodeIndented(doc), nil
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
