package protocol

import "bytes"

// A Move is the command of that name, which is most of what clients send. Seq is 0 if it wants no result.
type Move struct{ Seq, DX, DY int64 }

// IsValid reports whether the direction is in range.
func (m Move) IsValid() bool { return max(m.DX, m.DY) <= 100 && min(m.DX, m.DY) >= -100 }

// ParsePlainMove reads a valid move without allocating, if it is JSON without spaces, escapes or fractions.
// Any other message is for ParseEnvelope.
func ParsePlainMove(message []byte) (m Move, ok bool) {
	members, isOpened := bytes.CutPrefix(message, []byte("{"))
	members, isClosed := bytes.CutSuffix(members, []byte("}"))
	if !isOpened || !isClosed {
		return Move{}, false
	}
	var types, dxs, dys, seqs int
	for hasMore := true; hasMore; {
		var member []byte
		member, members, hasMore = bytes.Cut(members, []byte(","))
		key, value, _ := bytes.Cut(member, []byte(":"))
		n, ok := ParsePlainInteger(value)
		switch string(key) {
		case `"type"`:
			types++
			ok = string(value) == `"move"`
		case `"dx"`:
			dxs++
			m.DX = n
		case `"dy"`:
			dys++
			m.DY = n
		case `"seq"`:
			seqs++
			m.Seq = n
			ok = ok && n > 0
		default:
			ok = false
		}
		if !ok {
			return Move{}, false
		}
	}
	return m, types == 1 && dxs == 1 && dys == 1 && seqs <= 1 && m.IsValid()
}

// ParsePlainInteger reads a JSON integer of up to 15 digits.
func ParsePlainInteger(text []byte) (n int64, ok bool) {
	digits, isNegative := bytes.CutPrefix(text, []byte("-"))
	if len(digits) == 0 || len(digits) > 15 || digits[0] == '0' && len(text) > 1 {
		return 0, false
	}
	for _, digit := range digits {
		if digit < '0' || digit > '9' {
			return 0, false
		}
		n = 10*n + int64(digit-'0')
	}
	if isNegative {
		n = -n
	}
	return n, true
}
