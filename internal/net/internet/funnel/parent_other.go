//go:build !linux

package funnel

import "os/exec"

// Closing the server's window ends the program too.
func endWithParent(*exec.Cmd) {}
