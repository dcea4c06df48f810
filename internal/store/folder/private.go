package folder

import (
	"errors"
	"fmt"
	"path/filepath"

	"driftlands/internal/base/disk"
)

const (
	privatePerm    = 0o600
	maxAccessBytes = 64 << 20
)

// privateFiles are the files of a world that only its owner may read: the access list, admin.json and backup.json.
// They are seldom written, so their contents are remembered, to be put back if they get lost.
type privateFiles struct {
	world *World
	busy  chan struct{}        // a mutex, but one that tests with a fake clock can wait for
	known map[string]knownFile // by path
}

// A knownFile is what a private file should hold.
type knownFile struct {
	text   []byte
	info   *disk.Info // see keepThenWrite
	onDisk bool       // false after a failed write, which the writer itself retries
}

func (p *privateFiles) lock() (unlock func()) {
	p.busy <- struct{}{}
	return func() { <-p.busy }
}

// A privateFile is one of the privateFiles. It implements store.File.
type privateFile struct {
	*privateFiles
	path string
}

func (f privateFile) String() string { return f.path }

func (f privateFile) Read() ([]byte, error) {
	defer f.lock()()
	text, err := f.world.fs.ReadFile(f.path, maxAccessBytes)
	if err != nil {
		return nil, err
	}
	file := knownFile{text: text, onDisk: true}
	if info, err := f.world.fs.Stat(f.path); err == nil {
		file.info = &info
	}
	f.known[f.path] = file
	return text, nil
}

func (f privateFile) Write(text []byte) error {
	defer f.lock()()
	info, err := f.replace(f.path, text)
	f.known[f.path] = knownFile{text, info, err == nil}
	return err
}

func (p *privateFiles) replace(path string, text []byte) (*disk.Info, error) {
	before := p.known[path].info
	if filepath.Base(path) == endpointName {
		before = nil // another admin.json is not worth keeping
	}
	return p.world.keepThenWrite(path, before, func() error { return disk.Replace(p.world.fs, path, text, privatePerm) })
}

// lastText returns what the file should hold, or nil if that is not known.
func (p *privateFiles) lastText(path string) []byte {
	defer p.lock()()
	return p.known[path].text
}

func (p *privateFiles) forget() {
	defer p.lock()()
	clear(p.known)
}

func (p *privateFiles) rewriteChanged() (failure error) {
	defer p.lock()()
	for path, file := range p.known {
		if !file.onDisk || file.info == nil || !p.world.hasChanged(path, *file.info) {
			continue
		}
		info, err := p.replace(path, file.text)
		if err != nil { // the file still counts as changed, so the next check tries again
			err = fmt.Errorf("%s was deleted or changed, and could not be written again: %w", path, disk.Explain(err))
			failure = errors.Join(failure, err)
			continue
		}
		p.known[path] = knownFile{file.text, info, true}
	}
	return failure
}
