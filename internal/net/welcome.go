package net

import (
	"bufio"
	"bytes"
	"io"
	"iter"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

// A Welcome is a welcome message that has not been encoded yet. It holds a view of the world, which the
// connection's writer encodes, so that a join does not delay the loop.
type Welcome struct {
	protocol.Welcome
	view table.View
}

// Stream writes the message piece by piece, so that a join needs no copy of the world in memory.
func (w *Welcome) Stream(to io.Writer) error {
	out := bufio.NewWriterSize(to, 32<<10) // it keeps its first error for Flush
	w.Snapshot.Tide = w.view.Cell(table.TideCell)
	// The tables come last in the snapshot, and the snapshot comes last in the message,
	// so the tables can be appended once the two closing braces are removed.
	_, _ = out.Write(bytes.TrimSuffix(jsonfile.Encode(&w.Welcome), closingBraces))
	separator := `,"tables":{"`
	for _, rows := range w.view.Tables {
		if rows.Audience == table.Nobody {
			continue
		}
		_, _ = out.WriteString(separator + rows.ID + `":{`)
		separator = `},"`
		comma := false
		for row := range w.visibleRows(rows) {
			_, _ = out.Write(appendRow(out.AvailableBuffer(), comma, row))
			comma = true
		}
	}
	_, _ = out.WriteString("}}}}")
	return out.Flush()
}

func (w *Welcome) visibleRows(rows table.Rows) iter.Seq[table.Row] {
	if rows.Audience == table.Everyone {
		return rows.All()
	}
	return func(yield func(table.Row) bool) {
		if row, ok := rows.Get(w.You); ok {
			yield(row)
		}
	}
}
