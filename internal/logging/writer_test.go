package logging

import (
	"io"
	"testing"
	"testing/synctest"
)

func TestAStuckReaderCostsLinesAndNoTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, pipe := io.Pipe()
		w := NewWriter(pipe)
		var dropped int64
		stop := w.Start(func(lines int64) { dropped += lines })
		for range 3 * queuedLines {
			_, _ = w.Write([]byte{'\n'})
		}
		read := make(chan []byte)
		go func() {
			all, _ := io.ReadAll(reader)
			read <- all
		}()
		stop()
		_ = pipe.Close()
		if kept := int64(len(<-read)); kept < queuedLines || dropped == 0 || kept+dropped != 3*queuedLines {
			t.Errorf("%d lines were kept and %d reported as dropped", kept, dropped)
		}
	})
}
