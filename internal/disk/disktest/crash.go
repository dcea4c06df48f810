package disktest

import (
	"maps"
	"math/rand/v2"
	"slices"
)

// Kill returns the disk as the death of its process would leave it: everything
// is there, synced or not as before, and no lock is held.
func (d *Disk) Kill() *Disk {
	d.mu.Lock()
	defer d.mu.Unlock()
	return &Disk{root: copies{}.of(d.root)}
}

// copies keeps two names for one node pointing at one node.
type copies map[*node]*node

func (c copies) of(n *node) *node {
	if n == nil || c[n] != nil {
		return c[n]
	}
	clone := &node{data: slices.Clip(n.data), synced: n.synced, names: c.all(n.names), durable: c.all(n.durable)}
	for _, e := range n.unsynced {
		clone.unsynced = append(clone.unsynced, c.all(e))
	}
	c[n] = clone
	return clone
}

func (c copies) all(names map[string]*node) map[string]*node {
	clones := maps.Clone(names)
	for name, n := range names {
		clones[name] = c.of(n)
	}
	return clones
}

// PowerCut returns the disk as a power cut might leave it. What was synced is
// there. Unsynced bytes are whole, missing, cut short or zeroed, and any of a
// folder's unsynced changes may be undone, whatever their order.
func (d *Disk) PowerCut(luck *rand.Rand) *Disk {
	d.mu.Lock()
	defer d.mu.Unlock()
	return &Disk{root: survivor(d.root, luck, copies{})}
}

func survivor(n *node, luck *rand.Rand, done copies) *node {
	if done[n] != nil {
		return done[n]
	}
	left := &node{data: survivingBytes(n, luck), names: maps.Clone(n.durable)}
	odds := luck.IntN(3) // none, some or all of the changes reached the disk
	for _, e := range n.unsynced {
		if luck.IntN(2) < odds {
			e.apply(left.names)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(left.names)) {
		left.names[name] = survivor(left.names[name], luck, done)
	}
	left.synced, left.durable = len(left.data), maps.Clone(left.names)
	done[n] = left
	return left
}

func survivingBytes(n *node, luck *rand.Rand) []byte {
	safe, unsafe := slices.Clip(n.data[:n.synced]), n.data[n.synced:]
	switch luck.IntN(4) {
	case 0:
		return safe
	case 1:
		return append(safe, unsafe[:luck.IntN(len(unsafe)+1)]...)
	case 2:
		return append(safe, make([]byte, len(unsafe))...)
	default:
		return append(safe, unsafe...)
	}
}
