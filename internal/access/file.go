package access

import (
	"fmt"

	"driftlands/internal/disk"
)

// FileName is the access list's name among a world's files.
const FileName = "access.json"

const maxFileBytes = 64 << 20

// A File is where a list is kept.
type File interface {
	fmt.Stringer
	// Read fails with fs.ErrNotExist before the first Write.
	Read() ([]byte, error)
	// Write is atomic and durable.
	Write(text []byte) error
}

// OnDisk is a File that only its owner can read.
type OnDisk struct {
	FS   disk.FS
	Path string
}

func (f OnDisk) String() string { return f.Path }

func (f OnDisk) Read() ([]byte, error) { return f.FS.ReadFile(f.Path, maxFileBytes) }

func (f OnDisk) Write(text []byte) error { return disk.Replace(f.FS, f.Path, text, 0o600) }
