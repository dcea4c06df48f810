package batchread

import (
	"cmp"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// maxPause is the longest wait between two attempts of a call that would block.
const maxPause = 20 * time.Millisecond

// A Socket reads and writes a TCP connection with raw system calls. An ordinary system call notifies Go's
// scheduler, which wakes its monitor thread for the rest of the tick. These calls never block, so the
// scheduler need not know. One goroutine may read while others write.
//
// A Write never waits, so that the loop can call it through the locks of TLS and the WebSocket library.
// What the system does not take stays in a backlog until Flush.
type Socket struct {
	net.Conn     // closed by detach
	readDeadline atomic.Pointer[time.Time]
	read, write  transfer

	mu      sync.Mutex
	raw     syscall.RawConn
	file    *os.File // nil until detach
	fd      int32    // of file
	backlog []byte
}

// A transfer is the state of a read or a write. It keeps its callback, so that a call allocates nothing.
type transfer struct {
	data     []byte
	done     uintptr
	errno    unix.Errno
	callback func(fd uintptr)
}

// NewSocket returns nil unless the connection is TCP.
func NewSocket(conn net.Conn) *Socket {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return nil
	}
	s := &Socket{Conn: tcp}
	s.raw, _ = tcp.SyscallConn() // it fails only for a nil connection
	s.readDeadline.Store(new(time.Time))
	for trap, t := range map[uintptr]*transfer{unix.SYS_RECVFROM: &s.read, unix.SYS_SENDTO: &s.write} {
		t.callback = func(fd uintptr) {
			t.done, _, t.errno = unix.RawSyscall6(trap, fd,
				uintptr(unsafe.Pointer(&t.data[0])), uintptr(len(t.data)), unix.MSG_NOSIGNAL|unix.MSG_DONTWAIT, 0, 0)
		}
	}
	return s
}

// run returns 0 and no error if the call would block.
func (t *transfer) run(raw syscall.RawConn, data []byte) (int, error) {
	t.data = data
	err := raw.Control(t.callback)
	t.data = nil
	switch {
	case err != nil || t.errno == unix.EAGAIN:
		return 0, err
	case t.errno != 0:
		return 0, t.errno
	case t.done == 0:
		return 0, io.EOF
	}
	return int(t.done), nil
}

// epoll has every detached socket of the process. It is level-triggered, so the loops of two runs can share it.
var epoll = sync.OnceValues(func() (int, error) { return unix.EpollCreate1(unix.EPOLL_CLOEXEC) })

// detach moves the connection from Go's poller to epoll. The only way out of that poller is to close the descriptor,
// so the socket goes on with a copy. Go leaves a blocking descriptor alone.
func (s *Socket) detach() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	poller, err := epoll()
	if err != nil {
		return err
	}
	var fd int
	if closed := s.raw.Control(func(old uintptr) { fd, err = unix.FcntlInt(old, unix.F_DUPFD_CLOEXEC, 0) }); closed != nil || err != nil {
		return cmp.Or(closed, err)
	}
	err = cmp.Or(s.Conn.Close(), unix.SetNonblock(fd, false))
	s.file, s.fd = os.NewFile(uintptr(fd), "socket"), int32(fd)
	s.raw, _ = s.file.SyscallConn() // it fails only for a nil file
	return cmp.Or(err, unix.EpollCtl(poller, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: unix.EPOLLIN, Fd: s.fd}))
}

// readyEvents has room for the players of two runs.
type readyEvents [2048]unix.EpollEvent

// each calls found with the descriptor of every detached socket that has input.
func (events *readyEvents) each(found func(fd int32)) {
	poller, _ := epoll()
	n, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(poller), uintptr(unsafe.Pointer(events)), uintptr(len(events)), 0, 0, 0)
	for i := 0; errno == 0 && i < int(n); i++ {
		found(events[i].Fd)
	}
}

// poll reads what has arrived, which may be nothing.
func (s *Socket) poll(buffer []byte) (int, error) {
	n, err := s.read.run(s.raw, buffer)
	if deadline := *s.readDeadline.Load(); n == 0 && err == nil && hasPassed(deadline) {
		return 0, os.ErrDeadlineExceeded
	}
	return n, err
}

func hasPassed(deadline time.Time) bool { return !deadline.IsZero() && time.Now().After(deadline) }

// Read is for the time before and after a Reader.
func (s *Socket) Read(buffer []byte) (int, error) {
	if s.file == nil || len(buffer) == 0 {
		return s.Conn.Read(buffer)
	}
	for pause := time.Millisecond; ; pause = min(2*pause, maxPause) {
		if n, err := s.poll(buffer); n > 0 || err != nil {
			return n, err
		}
		time.Sleep(pause)
	}
}

// SetReadDeadline applies to a Reader too.
func (s *Socket) SetReadDeadline(t time.Time) error {
	s.readDeadline.Store(&t)
	_ = s.Conn.SetReadDeadline(t) // which fails after detach
	return nil
}

// SetWriteDeadline does nothing. Flush takes the deadline.
func (*Socket) SetWriteDeadline(time.Time) error { return nil }

func (s *Socket) Write(data []byte) (_ int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	sent := 0
	if len(s.backlog) == 0 && len(data) > 0 {
		if sent, err = s.write.run(s.raw, data); err != nil {
			return 0, err
		}
	}
	s.backlog = append(s.backlog, data[sent:]...)
	return len(data), nil
}

// TryFlush sends what the system takes of the backlog, and reports whether that was all.
func (s *Socket) TryFlush() (isDone bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.backlog) == 0 {
		return true, nil
	}
	sent, err := s.write.run(s.raw, s.backlog)
	if s.backlog = s.backlog[sent:]; len(s.backlog) == 0 {
		s.backlog = nil // for the garbage collector
	}
	return s.backlog == nil, err
}

// Flush waits until the system has taken all that was written. The zero deadline means none.
func (s *Socket) Flush(deadline time.Time) error {
	for pause := time.Millisecond; !hasPassed(deadline); pause = min(2*pause, maxPause) {
		if isDone, err := s.TryFlush(); isDone || err != nil {
			return err
		}
		time.Sleep(pause)
	}
	return os.ErrDeadlineExceeded
}

// CloseWrite is like that of a net.TCPConn.
func (s *Socket) CloseWrite() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.raw.Control(func(fd uintptr) { _ = unix.Shutdown(int(fd), unix.SHUT_WR) })
}

// Close drops the backlog.
func (s *Socket) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		return s.Conn.Close()
	}
	return s.file.Close()
}
