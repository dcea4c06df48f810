package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/display"
	"driftlands/internal/config"
)

// OutputFlag adds the required flag --output.
func OutputFlag(c *cobra.Command) *string {
	path := c.Flags().StringP("output", "o", "", "the `file` to write")
	_ = c.MarkFlagRequired("output") // cannot fail, because the flag exists
	return path
}

// IsInAWorld reports whether path is in the folder ownWorld, or in any other world's folder.
func IsInAWorld(path, ownWorld string) bool {
	dir, _ := filepath.Abs(filepath.Dir(path))
	parent, _ := os.Stat(dir)
	world, _ := os.Stat(ownWorld)
	entries, _ := os.ReadDir(dir)
	_, lockErr := os.Stat(filepath.Join(dir, "lock"))
	_, saveErr := os.Stat(filepath.Join(dir, "save.json"))
	hasWorldFiles := lockErr == nil && saveErr == nil
	isAmongWorlds := filepath.Base(filepath.Dir(dir)) == "worlds" && len(entries) > 0
	return os.SameFile(parent, world) || hasWorldFiles || isAmongWorlds
}

// WriteOutput replaces the file at path atomically. The temporary file has a random name,
// so that none of the user's other files is overwritten.
func (j Job) WriteOutput(path string, data []byte) error {
	if err := config.CheckLocalPath(path); err != nil {
		return UsageErrorf("--output: %w", err)
	}
	if info, err := os.Stat(path); path == "" || err == nil && !info.Mode().IsRegular() {
		return UsageErrorf("--output: must name a plain file")
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".driftlandsd-*")
	if err != nil {
		return fmt.Errorf("writing %s: %w", display.Text(path), disk.Explain(errors.Unwrap(err)))
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	_ = file.Chmod(0o644) // some file systems have no modes
	err = cmp.Or(err, file.Sync(), file.Close())
	if err == nil {
		err = disk.RenameAndSync(disk.OS{}, file.Name(), path)
	}
	if err != nil {
		return disk.Explain(err)
	}
	return Report(j.Cmd, map[string]string{"path": path}, func(w io.Writer) {
		fmt.Fprintf(w, "Wrote %s\n", display.Text(path))
	})
}
