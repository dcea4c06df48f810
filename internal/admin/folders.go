package admin

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"driftlands/internal/backup"
	"driftlands/internal/base/disk"
	"driftlands/internal/base/display"
)

// A browser tells a page no path, so the owner's page has a folder chooser of its own.

const (
	maxFolderEntries = 500
	backupFolderName = "Driftlands backups"
)

// A FolderRef is a path on the server's machine.
type FolderRef struct {
	Path string `json:"path,omitzero"`
}

// A FolderListing has the folders in a folder, and the zip files whose names are not those of archives.
type FolderListing struct {
	Parent      string        `json:"parent"` // "" for the list of the usual folders
	Entries     []FolderEntry `json:"entries"`
	HasArchives bool          `json:"hasArchives"`
}

// A FolderEntry is a folder or a zip file.
type FolderEntry struct {
	Name  string `json:"name"`
	Path  string `json:"path"`
	IsZip bool   `json:"isZip"`
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// usualFolders are the home folder and the drives.
func usualFolders() (all []FolderEntry) {
	home, _ := os.UserHomeDir()
	paths, names := []string{home}, map[string]string{home: "Home folder", "/": "All folders"}
	for _, mounts := range []string{"/Volumes/*", "/media/*/*", "/run/media/*/*", "/mnt/*"} {
		found, _ := filepath.Glob(mounts)
		paths = append(paths, found...)
	}
	for letter := 'C'; letter <= 'Z' && runtime.GOOS == "windows"; letter++ {
		paths = append(paths, string(letter)+`:\`)
	}
	if runtime.GOOS != "windows" {
		paths = append(paths, "/")
	}
	for _, path := range paths {
		if isFolder(path) && path == strings.ToValidUTF8(path, "") {
			all = append(all, FolderEntry{Name: cmp.Or(names[path], path), Path: path})
		}
	}
	return all
}

func (c *call) listFolder(_ context.Context, ref FolderRef) (listing FolderListing, err error) {
	if ref.Path == "" {
		return FolderListing{Entries: usualFolders()}, nil
	}
	entries, err := os.ReadDir(ref.Path)
	if err != nil {
		return listing, fmt.Errorf("%s cannot be opened: %w", display.Text(ref.Path), disk.Cause(err))
	}
	if parent := filepath.Dir(ref.Path); parent != ref.Path {
		listing.Parent = parent
	}
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(ref.Path, entry.Name())
		_, isArchive := backup.ParseName(name)
		isZip := disk.HasExtension(name, ".zip")
		switch {
		case isArchive:
			listing.HasArchives = true
		case strings.HasPrefix(name, "."), name != strings.ToValidUTF8(name, ""), len(listing.Entries) == maxFolderEntries:
		case isZip || isFolder(path):
			listing.Entries = append(listing.Entries, FolderEntry{name, path, isZip})
		}
	}
	return listing, nil
}

// makeBackupFolder makes a subfolder for backups, unless the folder already holds archives.
func (c *call) makeBackupFolder(ctx context.Context, ref FolderRef) (FolderRef, error) {
	listing, err := c.listFolder(ctx, ref)
	if err != nil || listing.HasArchives || filepath.Base(ref.Path) == backupFolderName {
		return ref, err
	}
	path := filepath.Join(ref.Path, backupFolderName)
	if !filepath.IsAbs(path) {
		return ref, invalidRequest("give the folder's whole path, or choose it from the list")
	}
	if inner, err := filepath.Rel(c.Setup.Host.DataDir, path); err == nil && filepath.IsLocal(inner) || c.Setup.CheckOutputPath(path) != nil {
		return ref, invalidRequest("that folder holds the world itself, so the backups would be lost with it; choose another")
	}
	if err := disk.MkdirAll(disk.OS{}, path); err != nil {
		return ref, fmt.Errorf("no folder can be made in %s: %w", display.Text(ref.Path), disk.Cause(err))
	}
	return FolderRef{path}, nil
}
