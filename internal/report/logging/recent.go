package logging

import (
	"slices"
	"strings"
	"sync"
)

const maxRecentLines = 300

// Recent keeps the last lines that were written to it, one in each Write. The zero value is ready.
type Recent struct {
	mu    sync.Mutex
	lines []string
}

func (r *Recent) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lines = append(r.lines[max(len(r.lines)-maxRecentLines+1, 0):], strings.ToValidUTF8(strings.TrimSpace(string(line)), "?"))
	return len(line), nil
}

// Lines returns the oldest first.
func (r *Recent) Lines() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.lines)
}
