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

	"driftlands/internal/base/disk"
)

// ErrAfterEffect makes an intercepted operation take effect and still fail, as can happen on a network disk.
var ErrAfterEffect = errors.New("failed after taking effect")

// An Op is one call on the disk. Kind is read, list, stat, create, write, sync,
// close, link, rename, remove, mkdir, syncdir or lock. The Path of a link or
// rename is the new name.
type Op struct{ Kind, Path string }

// A node is a file or a folder, like an inode. It is a folder if names is not nil. Beside its current state,
// a node records what has been synced, so that PowerCut knows what may be lost.
type node struct {
	data       []byte
	synced     int  // how many bytes of data survive a power cut
	syncFailed bool // no later sync makes more bytes durable
	locked     bool

	names    map[string]*node
	durable  map[string]*node // names as of the last SyncDir
	unsynced []edit           // the changes to names since the last SyncDir
}

// An edit changes a folder's names atomically. A nil node removes the name.
type edit map[string]*node

func (e edit) apply(names map[string]*node) {
	for name, n := range e {
		names[name] = n
		if n == nil {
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

// Intercept sets a hook that runs before every operation. The hook may block, use the disk,
// or return an error for the operation to fail with. A failed write still writes half of
// its bytes. Any other operation that fails with ErrAfterEffect takes effect, except a file's sync.
func (d *Disk) Intercept(before func(Op) error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.before = before
}

// inFolder calls the hook, and then runs op under the mutex with the parent folder and the base name of path.
func (d *Disk) inFolder(kind, path string, op func(folder *node, name string) error) error {
	d.mu.Lock()
	before := d.before
	d.mu.Unlock()
	var err error
	if before != nil {
		err = before(Op{kind, filepath.ToSlash(path)})
	}
	if err == nil || errors.Is(err, ErrAfterEffect) {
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

// onNode is inFolder for an operation on the node at path, which must exist.
func (d *Disk) onNode(kind, path string, op func(*node) error) error {
	return d.inFolder(kind, path, func(*node, string) error {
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
	err = d.onNode("read", path, func(n *node) error {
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
	err = d.onNode("list", dir, func(n *node) error {
		if n.names == nil {
			return syscall.ENOTDIR
		}
		for _, name := range slices.Sorted(maps.Keys(n.names)) {
			entries = append(entries, disk.Entry{Name: name, IsDir: n.names[name].names != nil})
		}
		return nil
	})
	return entries, err
}

// Stat implements disk.FS. This disk has no clock, so a checksum stands in for the time.
func (d *Disk) Stat(path string) (info disk.Info, err error) {
	err = d.onNode("stat", path, func(n *node) error {
		info = disk.Info{Bytes: int64(len(n.data)), ModifiedNs: int64(crc32.ChecksumIEEE(n.data))}
		return nil
	})
	return info, err
}

// Create implements disk.FS.
func (d *Disk) Create(path string, _ fs.FileMode) (disk.File, error) {
	n := &node{}
	err := d.inFolder("create", path, func(folder *node, name string) error { return add(folder, name, n) })
	return file{d, path, n}, err
}

// Mkdir implements disk.FS.
func (d *Disk) Mkdir(dir string) error {
	return d.inFolder("mkdir", dir, func(folder *node, name string) error { return add(folder, name, newFolder()) })
}

// Link implements disk.FS.
func (d *Disk) Link(oldPath, newPath string) error {
	return d.inFolder("link", newPath, func(folder *node, name string) error {
		if n := d.find(oldPath); n != nil {
			return add(folder, name, n)
		}
		return fs.ErrNotExist
	})
}

// Rename implements disk.FS, within one folder.
func (d *Disk) Rename(oldPath, newPath string) error {
	return d.inFolder("rename", newPath, func(folder *node, name string) error {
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
	return d.inFolder("remove", path, func(folder *node, name string) error {
		if folder.names[name] != nil {
			folder.change(edit{name: nil})
		}
		return nil
	})
}

// SyncDir implements disk.FS.
func (d *Disk) SyncDir(dir string) error {
	return d.onNode("syncdir", dir, func(n *node) error {
		n.durable = maps.Clone(n.names)
		n.unsynced = nil
		return nil
	})
}

// Lock implements disk.FS.
func (d *Disk) Lock(path string) (disk.Lock, error) {
	held := lock{disk: d, path: path}
	err := d.inFolder("lock", path, func(folder *node, name string) error {
		if folder.names[name] == nil {
			folder.change(edit{name: {}})
		}
		held.node = folder.names[name]
		if held.node.locked {
			return disk.ErrLocked
		}
		held.node.locked = true
		return nil
	})
	return held, err
}

// IsLocked implements disk.FS.
func (d *Disk) IsLocked(path string) (locked bool, err error) {
	err = d.onNode("stat", path, func(n *node) error {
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
	return l.disk.onNode("stat", l.path, func(n *node) error {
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
	err := f.disk.inFolder("write", f.path, func(*node, string) error { return nil })
	if err != nil {
		data = data[:len(data)/2]
	}
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	f.node.data = append(f.node.data, data...)
	return len(data), err
}

func (f file) Sync() error {
	err := f.disk.inFolder("sync", f.path, func(*node, string) error { return nil })
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	// As on Linux, a second sync succeeds, though the bytes will never reach the disk.
	f.node.syncFailed = f.node.syncFailed || err != nil
	if !f.node.syncFailed {
		f.node.synced = len(f.node.data)
	}
	return err
}

func (f file) Close() error {
	return f.disk.inFolder("close", f.path, func(*node, string) error { return nil })
}
