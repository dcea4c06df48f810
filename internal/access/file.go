package access

import "fmt"

// FileName is the access list's name among a world's files.
const FileName = "access.json"

// A File is where a list is kept.
type File interface {
	fmt.Stringer
	// Read fails with fs.ErrNotExist before the first Write.
	Read() ([]byte, error)
	// Write is atomic and durable.
	Write(text []byte) error
}
