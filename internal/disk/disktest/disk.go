// Package disktest is a disk in memory for tests. It knows which bytes and
// which names were synced, can fail or delay any operation, and can be cloned
// as a power cut would leave it.
package disktest

import (
	"cmp"
	"errors"
	"hash/crc32"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"driftlands/internal/disk"
)

// ErrAfter is the failure of an operation that has happened all the same, as on a network disk.
var ErrAfter = errors.New("failed after taking effect")

// An Op is one call on the disk. Kind is read, list, stat, create, write, sync,
// close, link, rename, remove, mkdir, syncdir or lock. The Path of a link or
// rename is the new name.
type Op struct{ Kind, Path string }

// A node is a file or, if it has names, a folder.
type node struct {
	data   []byte
	synced int  // how much of data is safe
	doomed bool // a sync has failed
	locked bool

	names    map[string]*node
	durable  map[string]*node // names as of the last SyncDir
	unsynced []edit           // what has happened to them since
}

// An edit changes a folder's names atomically. A nil node removes the name.
type edit map[string]*node

func (e edit) apply(names map[string]*node) {
	for name, n := range e {
		if names[name] = n; n == nil {
			delete(names, name)
		}
	}
}

func newFolder() *node { return &node{names: map[string]*node{}, durable: map[string]*node{}} }

func (n *node) change(e edit) {
	e.apply(n.names)
	n.unsynced = append(n.unsynced, e)
}

// A Disk implements disk.FS.
type Disk struct {
	mu     sync.Mutex
	root   *node
	before func(Op) error
}

// New returns an empty disk.
func New() *Disk { return &Disk{root: newFolder()} }

// Intercept has before called ahead of every operation. It may take its time,
// use the disk, or return an error for the operation to fail with. A failed
// write still writes half of its bytes. One that fails with ErrAfter takes effect.
func (d *Disk) Intercept(before func(Op) error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.before = before
}

// do runs one operation on the name at path, in its folder.
func (d *Disk) do(kind, path string, op func(folder *node, name string) error) error {
	d.mu.Lock()
	before := d.before
	d.mu.Unlock()
	var err error
	if before != nil {
		err = before(Op{kind, filepath.ToSlash(path)})
	}
	if err == nil || errors.Is(err, ErrAfter) {
		d.mu.Lock()
		defer d.mu.Unlock()
		if folder := d.find(filepath.Dir(path)); folder != nil && folder.names != nil {
			err = cmp.Or(op(folder, filepath.Base(path)), err)
		} else {
			err = fs.ErrNotExist
		}
	}
	if err != nil {
		return &fs.PathError{Op: kind, Path: path, Err: err}
	}
	return nil
}

// with runs one operation on what exists at path.
func (d *Disk) with(kind, path string, op func(*node) error) error {
	return d.do(kind, path, func(*node, string) error {
		if n := d.find(path); n != nil {
			return op(n)
		}
		return fs.ErrNotExist
	})
}

func (d *Disk) find(path string) *node {
	n := d.root
	for name := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		if name != "" && name != "." && n != nil {
			n = n.names[name]
		}
	}
	return n
}

func add(folder *node, name string, n *node) error {
	if folder.names[name] != nil {
		return fs.ErrExist
	}
	folder.change(edit{name: n})
	return nil
}

// ReadFile implements disk.FS.
func (d *Disk) ReadFile(path string, limit int64) (data []byte, err error) {
	err = d.with("read", path, func(n *node) error {
		if n.names != nil {
			return syscall.EISDIR
		}
		if int64(len(n.data)) > limit {
			return disk.ErrTooLarge
		}
		data = slices.Clone(n.data)
		return nil
	})
	return data, err
}

// List implements disk.FS.
func (d *Disk) List(dir string) (entries []disk.Entry, err error) {
	err = d.with("list", dir, func(n *node) error {
		for _, name := range slices.Sorted(maps.Keys(n.names)) {
			entries = append(entries, disk.Entry{Name: name, IsDir: n.names[name].names != nil})
		}
		return nil
	})
	return entries, err
}

// Stat implements disk.FS. This disk has no clock, so a checksum stands in for the time.
func (d *Disk) Stat(path string) (info disk.Info, err error) {
	err = d.with("stat", path, func(n *node) error {
		info = disk.Info{Bytes: int64(len(n.data)), ModifiedNs: int64(crc32.ChecksumIEEE(n.data))}
		return nil
	})
	return info, err
}

// Create implements disk.FS.
func (d *Disk) Create(path string, _ fs.FileMode) (disk.File, error) {
	n := &node{}
	return file{d, path, n}, d.do("create", path, func(folder *node, name string) error { return add(folder, name, n) })
}

// Mkdir implements disk.FS.
func (d *Disk) Mkdir(dir string) error {
	return d.do("mkdir", dir, func(folder *node, name string) error { return add(folder, name, newFolder()) })
}

// Link implements disk.FS.
func (d *Disk) Link(oldPath, newPath string) error {
	return d.do("link", newPath, func(folder *node, name string) error {
		if n := d.find(oldPath); n != nil {
			return add(folder, name, n)
		}
		return fs.ErrNotExist
	})
}

// Rename implements disk.FS, within one folder.
func (d *Disk) Rename(oldPath, newPath string) error {
	return d.do("rename", newPath, func(folder *node, name string) error {
		switch n := d.find(oldPath); {
		case n == nil:
			return fs.ErrNotExist
		case filepath.Dir(oldPath) != filepath.Dir(newPath):
			return syscall.EXDEV
		case n != folder.names[name]: // between two links to one file, POSIX does nothing
			folder.change(edit{filepath.Base(oldPath): nil, name: n})
		}
		return nil
	})
}

// Remove implements disk.FS.
func (d *Disk) Remove(path string) error {
	return d.do("remove", path, func(folder *node, name string) error {
		if folder.names[name] != nil {
			folder.change(edit{name: nil})
		}
		return nil
	})
}

// SyncDir implements disk.FS.
func (d *Disk) SyncDir(dir string) error {
	return d.with("syncdir", dir, func(n *node) error {
		n.durable, n.unsynced = maps.Clone(n.names), nil
		return nil
	})
}

// Lock implements disk.FS.
func (d *Disk) Lock(path string) (disk.Lock, error) {
	held := lock{disk: d, path: path}
	err := d.do("lock", path, func(folder *node, name string) error {
		if folder.names[name] == nil {
			folder.change(edit{name: {}})
		}
		if held.node = folder.names[name]; held.node.locked {
			return disk.ErrLocked
		}
		held.node.locked = true
		return nil
	})
	return held, err
}

// IsLocked implements disk.FS.
func (d *Disk) IsLocked(path string) (locked bool, err error) {
	err = d.with("stat", path, func(n *node) error {
		locked = n.locked
		return nil
	})
	return locked, err
}

type lock struct {
	disk *Disk
	path string
	node *node
}

func (l lock) Check() error {
	return l.disk.with("stat", l.path, func(n *node) error {
		if n != l.node {
			return disk.ErrReplaced
		}
		return nil
	})
}

func (l lock) Close() error {
	l.disk.mu.Lock()
	defer l.disk.mu.Unlock()
	l.node.locked = false
	return nil
}

type file struct {
	disk *Disk
	path string
	node *node
}

func (f file) Write(data []byte) (int, error) {
	err := f.disk.do("write", f.path, func(*node, string) error { return nil })
	if err != nil {
		data = data[:len(data)/2]
	}
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	f.node.data = append(f.node.data, data...)
	return len(data), err
}

func (f file) Sync() error {
	err := f.disk.do("sync", f.path, func(*node, string) error { return nil })
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	// As on Linux, a second sync succeeds, though the bytes will never reach the disk.
	if f.node.doomed = f.node.doomed || err != nil; !f.node.doomed {
		f.node.synced = len(f.node.data)
	}
	return err
}

func (f file) Close() error {
	return f.disk.do("close", f.path, func(*node, string) error { return nil })
}
