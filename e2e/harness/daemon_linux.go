package harness

import (
	"syscall"
)

// Freeze returns once every thread of the daemon has stopped.
func (d *Daemon) Freeze() {
	d.Signal(syscall.SIGSTOP)
	_, err := syscall.Wait4(d.Cmd.Process.Pid, nil, syscall.WUNTRACED, nil)
	Check(d.T, err)
}

func (d *Daemon) Thaw() { d.Signal(syscall.SIGCONT) }
