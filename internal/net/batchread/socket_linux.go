package batchread

import (
	"io"
	"net"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A Socket reads and writes a TCP connection with raw system calls. An ordinary system call notifies Go's
// scheduler, which wakes its monitor thread for the rest of the tick. These calls never block, so the
// scheduler need not know. One goroutine may read while others write.
//
// A Write never waits, so that the loop can call it through the locks of TLS and the WebSocket library.
// What the system does not take stays in a backlog until Flush.
type Socket struct {
	tcp                *net.TCPConn
	raw                syscall.RawConn
	read, write, flush transfer

	mu         sync.Mutex
	backlog    []byte
	isFlushing bool
}

// A transfer is the state of a read or a write. It keeps its callback, so that a call allocates nothing.
type transfer struct {
	data     []byte
	done     int
	errno    unix.Errno
	callback func(fd uintptr) bool
}

// NewSocket returns nil unless the connection is TCP.
func NewSocket(conn net.Conn) *Socket {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return nil
	}
	s := &Socket{tcp: tcp}
	s.raw, _ = tcp.SyscallConn() // it fails only for a nil connection
	s.read.callback = func(fd uintptr) bool {
		s.read.call(unix.SYS_RECVFROM, fd)
		return true
	}
	s.write.callback = func(fd uintptr) bool {
		s.write.call(unix.SYS_SENDTO, fd)
		return true
	}
	s.flush.callback = func(fd uintptr) bool {
		for f := &s.flush; f.done < len(f.data); {
			f.call(unix.SYS_SENDTO, fd)
			if f.errno != 0 {
				return f.errno != unix.EAGAIN // false makes the poller wait for room
			}
		}
		return true
	}
	return s
}

func (t *transfer) call(trap, fd uintptr) {
	rest := t.data[t.done:]
	n, _, errno := unix.RawSyscall6(trap, fd,
		uintptr(unsafe.Pointer(&rest[0])), uintptr(len(rest)), unix.MSG_NOSIGNAL, 0, 0)
	t.errno = errno
	if errno == 0 {
		t.done += int(n)
	}
}

func (t *transfer) run(wait func(func(uintptr) bool) error, data []byte) (int, error) {
	t.data, t.done, t.errno = data, 0, 0
	err := wait(t.callback)
	t.data = nil
	if err == nil && t.errno != 0 {
		err = t.errno
	}
	return t.done, err
}

// poll reads what has arrived, which may be nothing.
func (s *Socket) poll(buffer []byte) (int, error) {
	n, err := s.read.run(s.raw.Read, buffer)
	if s.read.errno == unix.EAGAIN {
		return 0, nil
	} else if n == 0 && err == nil {
		return 0, io.EOF
	}
	return n, err
}

func (s *Socket) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	sent := 0
	if len(s.backlog) == 0 && !s.isFlushing && len(data) > 0 {
		var err error
		if sent, err = s.write.run(s.raw.Write, data); err != nil && s.write.errno != unix.EAGAIN {
			return sent, err
		}
	}
	s.backlog = append(s.backlog, data[sent:]...)
	return len(data), nil
}

// HasBacklog reports whether Flush is needed.
func (s *Socket) HasBacklog() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.backlog) > 0
}

// Flush waits until the system has taken all that was written. It is for one goroutine. The zero deadline means none.
func (s *Socket) Flush(deadline time.Time) error {
	for {
		s.mu.Lock()
		data := s.backlog
		s.backlog, s.isFlushing = nil, len(data) > 0
		s.mu.Unlock()
		if len(data) == 0 {
			return nil
		}
		_ = s.tcp.SetWriteDeadline(deadline)
		if _, err := s.flush.run(s.raw.Write, data); err != nil {
			return err // isFlushing stays, so that nothing is sent after the gap
		}
		_ = s.tcp.SetWriteDeadline(time.Time{})
	}
}

// wakePollerOnInput sets whether a small amount of input wakes Go's poller. The input can be read either way.
func (s *Socket) wakePollerOnInput(on bool) {
	threshold := 16 << 10
	if on {
		threshold = 1
	}
	_ = s.raw.Control(func(fd uintptr) {
		_ = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_RCVLOWAT, threshold)
	})
}
