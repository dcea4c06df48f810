package persist

import (
	"bytes"
	"cmp"
	"iter"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"driftlands/internal/table"
)

// canonicalRows is the form of an extension's rows that is hashed: compact, with the keys of every object in the
// order of RFC 8785. So it is the same whether or not the extension is adopted, and however an editor has ordered its keys.
type canonicalRows struct {
	text        []byte
	rows, spare []canonicalRow
}

type canonicalRow struct {
	table.Row
	member []byte // "key":value
}

// update formats only the rows that have changed since the last call.
func (c *canonicalRows) update(rows iter.Seq[table.Row]) {
	old, next := c.rows, c.spare[:0]
	for row := range rows {
		next = append(next, canonicalRow{Row: row})
	}
	slices.SortFunc(next, func(a, b canonicalRow) int { return compareUTF16(a.Key, b.Key) })
	c.rows, c.spare = next, old

	c.text = append(c.text[:0], '{')
	for i := range next {
		row := &next[i]
		for len(old) > 0 && compareUTF16(old[0].Key, row.Key) < 0 {
			old = old[1:]
		}
		if len(old) > 0 && old[0].Key == row.Key && bytes.Equal(old[0].JSON, row.JSON) {
			row.member = old[0].member
			old = old[1:]
		} else {
			row.member = canonicalMember(row.Row)
		}
		if i > 0 {
			c.text = append(c.text, ',')
		}
		c.text = append(c.text, row.member...)
	}
	c.text = append(c.text, '}')
}

func canonicalMember(row table.Row) []byte {
	member := append(row.AppendKey(make([]byte, 0, len(row.Key)+len(`"":`)+len(row.JSON))), ':')
	member, _ = jsontext.AppendFormat(member, row.JSON, jsontext.ReorderRawObjects(true)) // it has just been encoded
	return member
}

// compareUTF16 orders UTF-8 strings by their UTF-16 code units.
func compareUTF16(a, b string) int {
	for i := range min(len(a), len(b)) {
		if x, y := a[i], b[i]; x != y {
			if min(x, y) >= 0xee && (x >= 0xf0) != (y >= 0xf0) { // U+E000 to U+FFFF come after the surrogate pairs
				return cmp.Compare(y, x)
			}
			return cmp.Compare(x, y)
		}
	}
	return cmp.Compare(len(a), len(b))
}
