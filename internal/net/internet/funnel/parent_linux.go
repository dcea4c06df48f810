package funnel

import (
	"os/exec"
	"syscall"
)

// endWithParent closes the Funnel even if the server is killed.
func endWithParent(program *exec.Cmd) {
	program.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
