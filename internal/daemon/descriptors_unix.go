//go:build unix

package daemon

import (
	"math"
	"syscall"
)

// descriptorLimit is the soft limit, which Go has raised as far as it can.
func descriptorLimit() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
}
