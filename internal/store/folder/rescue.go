package folder

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"driftlands/internal/base/disk"
	"driftlands/internal/store/access"
)

// When a served world's folder is gone or has been replaced, the server's memory may be the only copy
// of the world. Each flush then writes the save and the access list to rescue files outside the folder.

const (
	rescueInfix        = ".rescued-"
	rescueSaveSuffix   = ".json"
	rescueAccessSuffix = "." + access.FileName
)

// rescue writes to the nearest folder above the world's that takes the files. It adds the result to problem.
func (w *World) rescue(save []byte, problem error) error {
	name := filepath.Base(w.dir) + rescueInfix + time.Now().UTC().Format(timeLayout)
	if w.rescuePath != "" && w.writeRescue(w.rescuePath, save) != nil {
		w.rescuePath = ""
	}
	for dir := w.dir; w.rescuePath == "" && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if path := filepath.Join(filepath.Dir(dir), name); w.writeRescue(path, save) == nil {
			w.rescuePath = path
		}
	}
	if w.rescuePath == "" {
		return fmt.Errorf("%w. The world could not be written to any folder above it either", problem)
	}
	return fmt.Errorf("%w. The world as this server has it is in %s", problem, w.rescuePath+rescueSaveSuffix)
}

func (w *World) writeRescue(path string, save []byte) error {
	if err := disk.Replace(w.fs.FS, path+rescueSaveSuffix, save, savePerm); err != nil {
		return err
	}
	if list := w.private.lastText(w.path(access.FileName)); list != nil {
		return disk.Replace(w.fs.FS, path+rescueAccessSuffix, list, privatePerm)
	}
	return nil
}

// removeRescue follows a flush that has succeeded, which makes this run's rescue files outdated.
func (w *World) removeRescue() {
	if w.rescuePath == "" {
		return
	}
	if errors.Join(w.fs.Remove(w.rescuePath+rescueSaveSuffix), w.fs.Remove(w.rescuePath+rescueAccessSuffix)) == nil {
		w.rescuePath = ""
	}
}

// noticeRescues reports what an earlier run of this world has rescued, to any folder above its own.
func (w *World) noticeRescues() {
	for dir := w.dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		entries, _ := w.fs.List(filepath.Dir(dir)) // a folder that cannot be read is passed over
		for _, entry := range entries {
			isRescue := strings.HasPrefix(entry.Name, filepath.Base(w.dir)+rescueInfix) &&
				strings.HasSuffix(entry.Name, "Z"+rescueSaveSuffix)
			if isRescue {
				w.notice("%s has play that this world may lack, because its folder was moved or replaced during an earlier run",
					filepath.Join(filepath.Dir(dir), entry.Name))
			}
		}
	}
}
