package disktest

import (
	"maps"
	"math/rand/v2"
	"slices"
)

// Kill returns a copy of the disk as it would be after its process was killed.
// Nothing is lost, unsynced data is still unsynced, and no lock is held.
func (d *Disk) Kill() *Disk {
	d.mu.Lock()
	defer d.mu.Unlock()
	return &Disk{root: cloneMap{}.clone(d.root)}
}

// A cloneMap maps each node to its copy, so that two hard links to a file still share a node in the copy.
type cloneMap map[*node]*node

func (c cloneMap) clone(n *node) *node {
	if n == nil || c[n] != nil {
		return c[n]
	}
	copied := &node{
		data:    slices.Clip(n.data),
		synced:  n.synced,
		names:   c.cloneAll(n.names),
		durable: c.cloneAll(n.durable),
	}
	for _, e := range n.unsynced {
		copied.unsynced = append(copied.unsynced, c.cloneAll(e))
	}
	c[n] = copied
	return copied
}

func (c cloneMap) cloneAll(names map[string]*node) map[string]*node {
	clones := maps.Clone(names)
	for name, n := range names {
		clones[name] = c.clone(n)
	}
	return clones
}

// PowerCut returns a copy of the disk as a power cut might leave it. What was synced
// is there. Unsynced bytes are intact, missing, cut short or zeroed, and any of a
// folder's unsynced changes may be undone, whatever their order.
func (d *Disk) PowerCut(rng *rand.Rand) *Disk {
	d.mu.Lock()
	defer d.mu.Unlock()
	return &Disk{root: afterPowerCut(d.root, rng, cloneMap{})}
}

func afterPowerCut(n *node, rng *rand.Rand, done cloneMap) *node {
	if done[n] != nil {
		return done[n]
	}
	survivor := &node{data: survivingBytes(n, rng), names: maps.Clone(n.durable)}
	odds := rng.IntN(3) // none, some or all of the changes reached the disk
	for _, e := range n.unsynced {
		if rng.IntN(2) < odds {
			e.apply(survivor.names)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(survivor.names)) {
		survivor.names[name] = afterPowerCut(survivor.names[name], rng, done)
	}
	survivor.synced = len(survivor.data)
	survivor.durable = maps.Clone(survivor.names)
	done[n] = survivor
	return survivor
}

func survivingBytes(n *node, rng *rand.Rand) []byte {
	synced := slices.Clip(n.data[:n.synced])
	unsynced := n.data[n.synced:]
	switch rng.IntN(4) {
	case 0:
		return synced
	case 1:
		return append(synced, unsynced[:rng.IntN(len(unsynced)+1)]...)
	case 2:
		return append(synced, make([]byte, len(unsynced))...)
	default:
		return append(synced, unsynced...)
	}
}
