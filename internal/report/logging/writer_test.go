package logging

import (
	"io"
	"testing"
	"testing/synctest"
)

func TestWriteDropsLinesInsteadOfWaitingForAStuckReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, pipe := io.Pipe()
		w := NewWriter(pipe)
		var dropped int64
		stop := w.Start(func(lines int64) { dropped += lines })
		for range 3 * maxQueuedLines {
			_, _ = w.Write([]byte{'\n'})
		}
		read := make(chan []byte)
		go func() {
			all, _ := io.ReadAll(reader)
			read <- all
		}()
		stop()
		_ = pipe.Close()
		kept := int64(len(<-read))
		if kept < maxQueuedLines || dropped == 0 || kept+dropped != 3*maxQueuedLines {
			t.Errorf("%d lines were kept and %d reported as dropped", kept, dropped)
		}
	})
}
