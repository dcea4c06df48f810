//go:build !linux

package batchread

import (
	"io"
	"net"
	"time"
)

// A Socket exists only on Linux. Elsewhere connections read and write in the ordinary way.
type Socket struct{ io.Writer }

// NewSocket returns nil.
func NewSocket(net.Conn) *Socket { return nil }

// HasBacklog is never called.
func (*Socket) HasBacklog() bool { return false }

// Flush is never called.
func (*Socket) Flush(time.Time) error { return nil }

func (*Socket) poll([]byte) (int, error) { return 0, io.EOF }

func (*Socket) wakePollerOnInput(bool) {}
