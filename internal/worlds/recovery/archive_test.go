package recovery

import (
	"errors"
	"testing"

	"driftlands/internal/backup"
	"driftlands/internal/store/history"
)

func TestAHistoryThatFailsWhileItIsCopiedIsLeftOutWithAWarning(t *testing.T) {
	d := newDataDir(t, nil)
	d.addWorld(goldenSave, goldenAccess)
	m := d.open()
	defer m.Close()
	must(m.SnapshotStored(t.Context(), history.Manual, "", false))
	check(t, must(m.History(t.Context(), history.Reader)).Close())
	var warnings error
	m.Warn = func(err error) { warnings = errors.Join(warnings, err) }

	place := backup.Folder{FS: unsyncedFS{}, Path: t.TempDir()}
	begin := BeginOffline(d.setup(unsyncedFS{}), m.Store.BackupState(), m.Warn)
	written := must(Archiver{World: m, Place: place, Begin: begin}.Write(t.Context()))
	if written.HasHistory || !errors.Is(warnings, history.ErrUnreadable) {
		t.Errorf("wrote %+v, with the warnings %v", written, warnings)
	}
}
