// Package tide says which land lies at which socket at any time. A socket is a place where lands dock. The schedule
// is a pure function of the time, so a world that was offline for a year has nothing to catch up on.
// Times are Unix seconds and always come in as arguments.
package tide

import (
	"fmt"
	"strconv"
	"strings"
)

// Settings are the operator's tide.json. See config.Setting for the tags.
type Settings struct {
	SocketCount int64 `json:"socketCount" default:"3" min:"1" max:"8" help:"the piers in use"`

	// The limit is a year.
	CycleSecs int64 `json:"cycleSecs" default:"1200" min:"2" max:"31536000" help:"the time from one land's arrival at a pier to the next"`

	// It must be less than `cycleSecs`.
	DockedSecs int64 `json:"dockedSecs" default:"900" min:"1" max:"31536000" help:"how long a land stays"`

	// It must be less than `dockedSecs`.
	WarningSecs int64 `json:"warningSecs" default:"60" min:"0" max:"31536000" help:"how long before a land leaves the players are warned"`
}

// A Docking identifies one stay of one land at a socket. No two stays in a world have the same Docking.
type Docking struct{ Epoch, Socket, Cycle int64 }

func (d Docking) String() string { return fmt.Sprintf("%d:%d:%d", d.Epoch, d.Socket, d.Cycle) }

// ParseDocking is the inverse of Docking.String.
func ParseDocking(text string) (Docking, bool) {
	parts := strings.Split(text, ":")
	if len(parts) != 3 {
		return Docking{}, false
	}
	var n [3]int64
	for i, part := range parts {
		value, err := strconv.ParseInt(part, 10, 64)
		if err != nil || value < 0 || value > 1<<53 {
			return Docking{}, false
		}
		n[i] = value
	}
	d := Docking{n[0], n[1], n[2]}
	return d, d.String() == text
}

// A Visit is a docking and its times. The land is there from ArrivesT until
// just before DepartsT.
type Visit struct {
	Docking  Docking
	ArrivesT int64
	DepartsT int64
}

// A Schedule is one epoch of one world's tide. Each socket gets a land every CycleSecs, which stays for DockedSecs.
// The sockets' cycles are staggered evenly.
type Schedule struct {
	Settings
	Seed        uint64
	EpochIndex  int64
	ActivationT int64
}

// Latest returns the last visit to socket that began at or before t. The land of
// that visit may have left already. t must not be before the start of the epoch.
func (s Schedule) Latest(socket, t int64) Visit {
	elapsed := t - s.ActivationT + socket*s.CycleSecs/s.SocketCount
	arrivesT := t - elapsed%s.CycleSecs
	return Visit{Docking{s.EpochIndex, socket, elapsed / s.CycleSecs}, arrivesT, arrivesT + s.DockedSecs}
}

// Next returns the first visit to socket that begins after t.
func (s Schedule) Next(socket, t int64) Visit { return s.Latest(socket, t+s.CycleSecs) }

// Draw picks the land of a docking, as an index into weights.
func (s Schedule) Draw(d Docking, weights []int64) int {
	var total int64
	for _, weight := range weights {
		total += weight
	}
	ticket := int64(Hash(s.Seed, d.Epoch, d.Socket, d.Cycle) % uint64(total))
	i := 0
	for ; ticket >= weights[i]; i++ {
		ticket -= weights[i]
	}
	return i
}

// Hash is a world's only source of randomness. It mixes the seed with numbers that identify
// the decision. Changing the algorithm would change the tide of every saved world.
func Hash(seed uint64, decision ...int64) uint64 {
	h := splitMix64(seed)
	for _, part := range decision {
		h = splitMix64(h ^ uint64(part))
	}
	return h
}

func splitMix64(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
