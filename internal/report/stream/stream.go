// Package stream hands the server's events to those who read GET /events. It knows nothing of HTTP or of runs.
// Any goroutine may use it, even the loop's: its lock is never held while anything waits.
package stream

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"driftlands/internal/report/webhook"
)

const (
	// maxPerOwner is half of the fewest connections that the admin API can have.
	maxPerOwner = 4
	// maxShared bounds the streams of all co-hosts together. The operator's do not count.
	maxShared = 32
	// queueLength is how many events a reader may fall behind.
	queueLength = 1024
	// returnPeriod is how long a player has to come back after a handover, before they count as having left.
	returnPeriod = time.Minute
)

// Operator is the owner of the admin API's streams. No co-host has this name.
const Operator = ""

// The errors of Subscribe.
var (
	ErrClosed        = errors.New("the server is stopping")
	errTooManyOfOne  = fmt.Errorf("this key has %d streams open already; close one first", maxPerOwner)
	errTooManyShared = fmt.Errorf("the co-hosts have %d streams open already; close one first", maxShared)
)

// A Hub has the open streams. The zero Hub is ready for use.
type Hub struct {
	mu       sync.Mutex
	world    string
	streams  map[*Stream]bool
	isClosed bool
	open     sync.WaitGroup
}

// A Stream is the queue of one reader.
type Stream struct {
	hub    *Hub
	owner  string
	events chan *webhook.Event
	// The hub's lock guards these.
	hasEnded bool
	away     map[string]*webhook.Event // the leaves that a handover caused and that are held back, by player
}

// SetWorld sets the name of the world in the events from now on.
func (h *Hub) SetWorld(name string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.world = name
}

// Subscribe opens a stream of the events from now on. owner is a co-host's name, or Operator.
// The stream counts towards the limits until its Close, even after it has ended.
func (h *Hub) Subscribe(owner string) (*Stream, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	counts := map[string]int{}
	for s := range h.streams {
		counts[s.owner]++
	}
	switch {
	case h.isClosed:
		return nil, ErrClosed
	case counts[owner] >= maxPerOwner:
		return nil, errTooManyOfOne
	case owner != Operator && len(h.streams)-counts[Operator] >= maxShared:
		return nil, errTooManyShared
	}
	s := &Stream{hub: h, owner: owner, events: make(chan *webhook.Event, queueLength), away: map[string]*webhook.Event{}}
	if h.streams == nil {
		h.streams = map[*Stream]bool{}
	}
	h.streams[s] = true
	h.open.Add(1)
	return s, nil
}

// Send queues an event for every stream, and ends each stream whose queue is full.
func (h *Hub) Send(e webhook.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	e.T, e.World = time.Now().Unix(), h.world
	for s := range h.streams {
		if e.Kind == webhook.Joined && s.away[e.Player] != nil {
			delete(s.away, e.Player)
		} else {
			s.send(&e)
		}
	}
}

// HoldLeave is Send for the leave of a player whom a handover has disconnected. If the player is back within
// returnPeriod, the streams that are open now get neither the leave nor the join. A later stream gets only the join.
func (h *Hub) HoldLeave(left webhook.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	left.T, left.World = time.Now().Unix(), h.world
	for s := range h.streams {
		s.away[left.Player] = &left
	}
	time.AfterFunc(returnPeriod, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		for s := range h.streams {
			if s.away[left.Player] == &left {
				delete(s.away, left.Player)
				s.send(&left)
			}
		}
	})
}

// EndStreamsOf ends the streams of a co-host.
func (h *Hub) EndStreamsOf(owner string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for s := range h.streams {
		if s.owner == owner {
			s.end()
		}
	}
}

// Close ends every stream, refuses new ones, and waits until the readers have closed theirs.
func (h *Hub) Close() {
	h.mu.Lock()
	h.isClosed = true
	for s := range h.streams {
		s.end()
	}
	h.mu.Unlock()
	h.open.Wait()
}

// Events is closed when the stream has ended, after the events that were queued by then. All readers share each event.
func (s *Stream) Events() <-chan *webhook.Event { return s.events }

// Close frees the stream's place. Call it once.
func (s *Stream) Close() {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	delete(s.hub.streams, s)
	s.hub.open.Done()
}

func (s *Stream) send(e *webhook.Event) {
	if s.hasEnded {
		return
	}
	select {
	case s.events <- e:
	default:
		s.end() // rather than leave a gap that the reader cannot see
	}
}

func (s *Stream) end() {
	if !s.hasEnded {
		s.hasEnded = true
		close(s.events)
	}
}
