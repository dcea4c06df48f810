package net

import (
	"bufio"
	"bytes"
	"io"
	"iter"

	"driftlands/internal/jsonfile"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

// A Welcome is one that has yet to be encoded, which is done off the loop.
type Welcome struct {
	protocol.Welcome
	view table.View
}

// Stream writes the message piece by piece, so that a joiner costs no copy of the world.
func (w *Welcome) Stream(to io.Writer) error {
	out := bufio.NewWriterSize(to, 32<<10) // it keeps its first error for Flush
	w.Snapshot.Tide = w.view.Cell(table.TideCell)
	// The tables are the last member of the snapshot, which is the last of the message.
	_, _ = out.Write(bytes.TrimSuffix(jsonfile.Encode(&w.Welcome), closers))
	separator := `,"tables":{"`
	for _, rows := range w.view.Tables {
		if rows.Audience == table.Nobody {
			continue
		}
		_, _ = out.WriteString(separator + rows.ID + `":{`)
		separator = `},"`
		comma := false
		for row := range w.visible(rows) {
			_, _ = out.Write(appendRow(out.AvailableBuffer(), comma, row))
			comma = true
		}
	}
	_, _ = out.WriteString("}}}}")
	return out.Flush()
}

func (w *Welcome) visible(rows table.Rows) iter.Seq[table.Row] {
	if rows.Audience == table.Everyone {
		return rows.All()
	}
	return func(yield func(table.Row) bool) {
		if row, ok := rows.Get(w.You); ok {
			yield(row)
		}
	}
}
