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
)

// OutputFlag adds the required flag --output.
func OutputFlag(c *cobra.Command) *string {
	path := c.Flags().StringP("output", "o", "", "the `file` to write")
	_ = c.MarkFlagRequired("output") // cannot fail, because the flag exists
	return path
}

// A WrittenFile is the result of a command that writes one file.
type WrittenFile struct {
	Path string `json:"path"`
}

// WriteOutput replaces the file at path atomically, and asks first if the command has NeedsConsent.
// The temporary file has a random name, so that none of the user's other files is overwritten.
func (j Job) WriteOutput(path string, data []byte) error {
	if err := j.Setup.CheckOutputPath(path); err != nil {
		return UsageErrorf("--output: %w", err)
	}
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return UsageErrorf("--output: must name a plain file")
	}
	if err == nil && j.Cmd.Flag("yes") != nil {
		if err := j.Confirm("Replace " + display.Text(path) + "?"); err != nil {
			return err
		}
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
	return Report(j.Cmd, WrittenFile{path}, func(w io.Writer) {
		fmt.Fprintf(w, "Wrote %s\n", display.Text(path))
	})
}
