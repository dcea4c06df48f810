package tide

// A Clock is the part of the tide that cannot be recomputed: the save's tide block. It holds the latest time that
// the world has seen, and the current epoch. An epoch is a period with one socket count and one cycle length.
// Cycles are numbered from the start of their epoch.
type Clock struct {
	LastKnownGoodT   int64 `json:"lastKnownGoodT" min:"0"`
	EpochIndex       int64 `json:"epochIndex" min:"0"`
	EpochActivationT int64 `json:"epochActivationT" min:"0"`
	SocketCount      int64 `json:"socketCount" min:"1" max:"8"`
	CycleSecs        int64 `json:"cycleSecs,omitzero" min:"2"`
}

// NewClock starts epoch 0 at now.
func NewClock(now int64, s Settings) Clock {
	return Clock{LastKnownGoodT: now, EpochActivationT: now, SocketCount: s.SocketCount, CycleSecs: s.CycleSecs}
}

// Advance moves the clock to now, but never backwards: while the machine's
// clock is behind, the tide stands still.
func (c Clock) Advance(now int64) Clock {
	c.LastKnownGoodT = max(c.LastKnownGoodT, c.EpochActivationT, now)
	return c
}

// WithSettings applies the settings. A new socket count or cycle length would renumber
// the cycles, so it starts a new epoch. That way no Docking is used twice.
func (c Clock) WithSettings(s Settings) Clock {
	if c.SocketCount != s.SocketCount || c.CycleSecs != 0 && c.CycleSecs != s.CycleSecs {
		c.EpochIndex = min(c.EpochIndex+1, 1<<53) // a save with a larger number would not load
		c.EpochActivationT = c.LastKnownGoodT
	}
	c.SocketCount = s.SocketCount
	c.CycleSecs = s.CycleSecs
	return c
}

// Schedule returns the schedule of the clock's epoch.
func (c Clock) Schedule(seed uint64, s Settings) Schedule {
	return Schedule{Settings: s, Seed: seed, EpochIndex: c.EpochIndex, ActivationT: c.EpochActivationT}
}

// Reset starts a new epoch at now, even if that is in the clock's past. The operator
// uses it after the machine's clock was far ahead, which would otherwise stop the tide until that time.
func (c Clock) Reset(now int64, s Settings) Clock {
	reset := NewClock(now, s)
	reset.EpochIndex = min(c.EpochIndex+1, 1<<53)
	return reset
}
