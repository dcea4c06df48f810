//go:build !linux

package batchread

import (
	"io"
	"net"
)

// A Socket exists only on Linux. Elsewhere connections read and write in the ordinary way.
type Socket struct{ io.Writer }

// NewSocket returns nil.
func NewSocket(net.Conn) *Socket { return nil }

func (*Socket) poll([]byte) (int, error) { return 0, io.EOF }

func (*Socket) wakePollerOnInput(bool) {}
