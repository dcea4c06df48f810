package store

import (
	"errors"
	"fmt"

	"driftlands/internal/disk"
)

const maxAccessBytes = 64 << 20

// privateFiles are the files of a world that hold secrets: the access list and admin.json.
// They are seldom written, so their contents are remembered, to be put back if they get lost.
type privateFiles struct {
	fs disk.FS

	busy  chan struct{}        // a mutex, but one that tests with a fake clock can wait for
	known map[string]knownFile // by path
}

type knownFile struct {
	text []byte
	info disk.Info
}

func (p *privateFiles) lock() (unlock func()) {
	p.busy <- struct{}{}
	return func() { <-p.busy }
}

func (p *privateFiles) read(path string) ([]byte, error) {
	defer p.lock()()
	text, err := p.fs.ReadFile(path, maxAccessBytes)
	if err == nil {
		p.remember(path, text)
	}
	return text, err
}

func (p *privateFiles) write(path string, text []byte) error {
	defer p.lock()()
	delete(p.known, path) // after a failure it is the caller who tries again
	return p.replace(path, text)
}

func (p *privateFiles) replace(path string, text []byte) error {
	err := disk.Replace(p.fs, path, text, 0o600)
	if err == nil {
		p.remember(path, text)
	}
	return err
}

func (p *privateFiles) remember(path string, text []byte) {
	if info, err := p.fs.Stat(path); err == nil {
		p.known[path] = knownFile{text, info}
	}
}

func (p *privateFiles) forget() {
	defer p.lock()()
	clear(p.known)
}

func (p *privateFiles) rewriteChanged() (rewritten []string, failure error) {
	defer p.lock()()
	for path, file := range p.known {
		if !hasChanged(p.fs, path, file.info) {
			continue
		}
		if err := p.replace(path, file.text); err != nil {
			err = fmt.Errorf("%s was deleted or changed, and could not be written again: %w", path, disk.Explain(err))
			failure = errors.Join(failure, err)
		} else {
			rewritten = append(rewritten, path)
		}
	}
	return rewritten, failure
}

// accessFile implements access.File.
type accessFile struct {
	files *privateFiles
	path  string
}

func (f accessFile) String() string          { return f.path }
func (f accessFile) Read() ([]byte, error)   { return f.files.read(f.path) }
func (f accessFile) Write(text []byte) error { return f.files.write(f.path, text) }
