package folder

import (
	"errors"
	"fmt"
	"path/filepath"

	"driftlands/internal/disk"
)

const (
	privatePerm    = 0o600
	maxAccessBytes = 64 << 20
)

// privateFiles are the files of a world that hold secrets: the access list and admin.json.
// They are seldom written, so their contents are remembered, to be put back if they get lost.
type privateFiles struct {
	world *World
	busy  chan struct{}        // a mutex, but one that tests with a fake clock can wait for
	known map[string]knownFile // by path
}

type knownFile struct {
	text   []byte
	info   disk.Info
	onDisk bool // false after a failed write, which the writer itself retries
}

func (p *privateFiles) lock() (unlock func()) {
	p.busy <- struct{}{}
	return func() { <-p.busy }
}

func (p *privateFiles) read(path string) ([]byte, error) {
	defer p.lock()()
	text, err := p.world.fs.ReadFile(path, maxAccessBytes)
	if err == nil {
		p.remember(path, text)
	}
	return text, err
}

func (p *privateFiles) write(path string, text []byte) error {
	defer p.lock()()
	err := p.replace(path, text)
	if err != nil {
		p.known[path] = knownFile{text: text}
	}
	return err
}

func (p *privateFiles) replace(path string, text []byte) error {
	if old := p.known[path]; old.onDisk && filepath.Base(path) != endpointName {
		p.world.keepIfChanged(path, old.info)
	}
	err := disk.Replace(p.world.fs, path, text, privatePerm)
	if err == nil {
		p.remember(path, text)
	}
	return err
}

func (p *privateFiles) remember(path string, text []byte) {
	info, err := p.world.fs.Stat(path)
	p.known[path] = knownFile{text, info, err == nil}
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
		if !file.onDisk || !p.world.hasChanged(path, file.info) {
			continue
		}
		if err := p.replace(path, file.text); err != nil {
			err = fmt.Errorf("%s was deleted or changed, and could not be written again: %w", path, disk.Explain(err))
			failure = errors.Join(failure, err)
		}
	}
	return failure
}

// accessFile implements access.File.
type accessFile struct {
	files *privateFiles
	path  string
}

func (f accessFile) String() string          { return f.path }
func (f accessFile) Read() ([]byte, error)   { return f.files.read(f.path) }
func (f accessFile) Write(text []byte) error { return f.files.write(f.path, text) }
