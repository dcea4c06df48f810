package persist

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"hash/maphash"
	"slices"
)

// checksum returns a JSON string.
func checksum(parts ...[]byte) string {
	h := sha256.New()
	for _, part := range parts {
		h.Write(part)
	}
	return quoted(h)
}

func quoted(h hash.Hash) string { return `"` + hex.EncodeToString(h.Sum(nil)) + `"` }

const blockSize = 64 << 10

var blockSeed = maphash.MakeSeed()

// A trail is the state of a checksum after each block of a table. New rows come
// last, so most of a large table need only be recognised, which is far quicker than SHA-256.
type trail []step

type step struct {
	block uint64
	state hash.Cloner
}

// checksum gives what the function of that name does, and the trail for the next time.
func (old trail) checksum(text []byte) (string, trail) {
	var next trail
	h, same := sha256.New().(hash.Cloner), true
	for block := range slices.Chunk(text, blockSize) {
		id := maphash.Bytes(blockSeed, block)
		if n := len(next); same && n < len(old) && old[n].block == id {
			h = old[n].state
		} else {
			same = false
			h, _ = h.Clone() // SHA-256 always can
			h.Write(block)
		}
		next = append(next, step{id, h})
	}
	return quoted(h), next
}
