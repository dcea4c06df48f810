package access

import "fmt"

// FileName is the access list's name among a world's files.
const FileName = "access.json"

// A File stores the text of a List. Its String method gives the name that errors use.
type File interface {
	fmt.Stringer
	// Read fails with fs.ErrNotExist before the first Write.
	Read() ([]byte, error)
	// Write is atomic and durable.
	Write(text []byte) error
}
