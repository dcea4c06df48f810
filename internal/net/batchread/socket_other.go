//go:build !linux

package batchread

import (
	"io"
	"net"
	"time"
)

// A Socket exists only on Linux. Elsewhere connections read and write in the ordinary way.
type Socket struct {
	net.Conn
	fd int32
}

// NewSocket returns nil.
func NewSocket(net.Conn) *Socket { return nil }

// TryFlush is never called.
func (*Socket) TryFlush() (isDone bool, err error) { return true, nil }

// Flush is never called.
func (*Socket) Flush(time.Time) error { return nil }

func (*Socket) detach() error { return nil }

func (*Socket) poll([]byte) (int, error) { return 0, io.EOF }

type readyEvents struct{}

func (*readyEvents) each(func(fd int32)) {}
