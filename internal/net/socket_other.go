//go:build !linux

package net

import (
	"io"
	"net"
)

// A socket exists only on Linux. Elsewhere connections read and write in the ordinary way.
type socket struct{ io.Writer }

func newSocket(net.Conn) *socket { return nil }

func (*socket) poll([]byte) (int, error) { return 0, io.EOF }

func (*socket) announceInput(bool) {}
