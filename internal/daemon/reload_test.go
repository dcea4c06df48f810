package daemon

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"driftlands/internal/admin"
	"driftlands/internal/client"
	"driftlands/internal/config"
	"driftlands/internal/store/history"
	"driftlands/internal/store/sqlitefile"
)

func restoreOf(id int64) admin.RestoreRequest {
	return admin.RestoreRequest{SnapshotRef: admin.SnapshotRef{ID: id}}
}

func (h *harness) snapshot() int64 {
	return must(send(h, admin.CreateSnapshot, admin.SnapshotRequest{})).ID
}

func (h *harness) maxPlayers() int { return must(send(h, admin.GetStatus, admin.Empty{})).MaxPlayers }

func structures(c *client.Client) []string { return slices.Sorted(c.Keys("structures")) }

// refusePins makes the history refuse every pinned snapshot.
func (h *harness) refusePins() error {
	db := must(sqlitefile.Open(filepath.Join(h.store.String(), history.FileName), ""))
	defer db.Close()
	_, err := db.Exec("CREATE TRIGGER no BEFORE INSERT ON snapshots WHEN NEW.pinned BEGIN SELECT RAISE(FAIL, 'no'); END")
	return err
}

// awaitChat reads until a line of chat arrives, and returns that line.
func awaitChat(c *client.Client) string {
	for {
		for _, e := range must(c.Next()).Events {
			if e.Text != "" {
				return e.Text
			}
		}
	}
}

func TestAReloadThatFailsKeepsThePlayersAndTheSettings(t *testing.T) {
	h := serve(t)
	ada, good := h.join("Ada"), *h.settings.Load()
	good.Host.MaxPlayers, good.Host.Invite = 5, "another-invite"
	for want, spoil := range map[string]func(*config.Settings){
		"a typing mistake": func(s *config.Settings) { s.LoadErr = errors.New("a typing mistake") },
		"missing.pem":      func(s *config.Settings) { s.Host.TLSCert, s.Host.TLSKey = "missing.pem", "missing.key" },
		"could not start":  func(*config.Settings) { h.store.onBoot.Store(new(func() error { return syscall.EIO })) },
	} {
		h.settings.Store(&good)
		h.edit(spoil)
		_, err := send(h, admin.Reload, admin.Empty{})
		h.wantIn(err, want)
		h.do(ada, "move", client.Fields{"dx": 0, "dy": 0})
		h.want(h.maxPlayers(), fmt.Sprint(config.Defaults().Host.MaxPlayers))
		must(send(h, admin.Save, admin.Empty{}))
	}
	h.join("Bo") // with the first invite

	h.edit(func(s *config.Settings) { *s = good; s.Host.Listen = "127.0.0.1:1" })
	h.want(must(send(h, admin.Reload, admin.Empty{})).NeedsRestart, "[listen]")
	h.want(h.maxPlayers(), "5")
	h.wantIn(ada.Until(t.Context(), func() bool { return false }), "1001")
}

func TestALiveRestoreHidesWhatItTookBackUntilItIsTakenBack(t *testing.T) {
	h := serve(t)
	ada := h.join("Ada")
	before := h.snapshot()
	h.buildWall(ada, 0)
	restored := must(send(h, admin.RestoreSnapshot, restoreOf(before)))
	h.want(restored.Undo.Pinned, "true")
	h.want(h.activity(admin.ActivityRequest{Player: "Ada"}), "Ada joined")
	h.wantIn(h.activity(admin.ActivityRequest{}), "operator took the world back")
	h.want(structures(h.join("Ada")), "[]")

	must(send(h, admin.RestoreSnapshot, restoreOf(restored.Undo.ID)))
	h.want(h.activity(admin.ActivityRequest{Player: "Ada"}), "Ada joined; operator gave 2 wood to Ada; Ada placed the wall")
	h.want(structures(h.join("Ada")), "[1]")
}

func TestTheRestoresPinHasThePlayAndTheTimeOfTheCountdownsEnd(t *testing.T) {
	h := serve(t)
	ada := h.join("Ada")
	request := restoreOf(h.snapshot())
	request.InSecs = 2
	beganT := time.Now().Unix()
	pins := make(chan *history.Snapshot)
	go func() { pins <- must(send(h, admin.RestoreSnapshot, request)).Undo }()
	h.wantIn(awaitChat(ada), "In 2 seconds, the world goes back")
	h.buildWall(ada, 0)
	_, err := send(h, admin.Reload, admin.Empty{})
	h.wantIn(err, "under way")
	pin := <-pins
	h.want(pin.Structures, "1")
	h.want(pin.CreatedT >= beganT+request.InSecs, "true")
}

func TestWithoutAPinNothingIsRestoredOrUndone(t *testing.T) {
	h := serve(t)
	ada := h.join("Ada")
	before := h.snapshot()
	h.buildWall(ada, 0)
	_, err := send(h, admin.RestoreSnapshot, restoreOf(99))
	h.wantIn(err, "99")
	must(send(h, admin.Save, admin.Empty{}))
	h.store.onChange.Store(new(h.refusePins)) // which comes after the restore has been checked
	_, err = send(h, admin.RestoreSnapshot, restoreOf(before))
	h.wantIn(err, "nothing was restored: the present world could not be pinned")
	_, err = send(h, admin.Undo, admin.UndoRequest{Player: "Ada"})
	h.wantIn(err, "could not be pinned")
	h.buildWall(ada, 1)
	h.want(structures(ada), "[1 2]")
}
