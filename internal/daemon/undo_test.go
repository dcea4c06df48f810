package daemon

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"driftlands/internal/admin"
	"driftlands/internal/client"
	"driftlands/internal/store/activity"
	"driftlands/internal/worlds"
)

func (h *harness) undoOffline(request admin.UndoRequest) admin.UndoResult {
	m := &worlds.Maintenance{
		Store:    must(h.daemon.FindStore()),
		Loader:   h.daemon.Loader(),
		Progress: func(string) {},
		Warn:     func(err error) { h.t.Error(err) },
	}
	defer m.Close()
	return must(admin.Undo.RunOffline(h.t.Context(), m, h.url, request))
}

func TestAnUndoIsPreviewedPinnedAndDoneOnceLiveOrOffline(t *testing.T) {
	h := serve(t)
	ada := h.join("Ada")
	h.buildWall(ada, 0)
	h.buildWall(h.join("Eve"), 1)
	h.joinAs("Eve", "Angel")
	const changes = "[1 wall removed 2 wood given back to Angel]"
	eve := admin.UndoRequest{Player: "eve"} // a former name
	h.want(must(send(h, admin.PreviewUndo, eve)).Changes, changes)
	result := must(send(h, admin.Undo, eve))
	h.want(result.Changes, changes)
	h.want([]any{result.Snapshot.Pinned, result.Snapshot.Structures}, "[true 2]")
	h.want(structures(h.join("Bo")), "[1]")
	h.want(h.activity(admin.ActivityRequest{Player: "Eve", X: new(int64(6)), Y: new(int64(7))}),
		"Eve (now Angel) placed the wall (undone); operator removed the wall")

	must(send(h, admin.Reload, admin.Empty{}))
	result = must(send(h, admin.Undo, eve))
	h.want([]any{result.Changes, result.Skipped, result.Snapshot}, "[[] [] <nil>]")

	check(t, h.stop())
	h.want(h.undoOffline(eve).Changes, "[]")
	result = h.undoOffline(admin.UndoRequest{Player: "Ada"})
	h.want([]any{result.Changes[0], result.Snapshot.Structures}, "[1 wall removed 1]")
	result = h.undoOffline(admin.UndoRequest{Player: "Ada"})
	h.want([]any{result.Changes, result.Skipped}, "[[] []]")
}

func TestAnUndoNamesAGapInTheLog(t *testing.T) {
	h := serve(t)
	eve := h.join("Eve")
	h.buildWall(eve, 0)
	h.wantIn(h.activity(admin.ActivityRequest{}), "placed")
	check(t, os.Remove(filepath.Join(h.store.String(), activity.FileName)))
	h.buildWall(eve, 1)
	result := must(send(h, admin.Undo, admin.UndoRequest{Player: "Eve"}))
	h.want(result.Removed, "[{1 2}]")
	h.wantIn(result.Skipped, "(missing entries: 3), so only what follows it is undone. Snapshot 1, of ")
}

func TestSpamPushesNoTheftOutOfASmallLog(t *testing.T) {
	t.Parallel()
	settings := newSettings(t)
	settings.Save.ActivityEntries = 100
	h := serveWith(t, settings)
	ada, eve := h.join("Ada"), h.join("Eve")
	must(send(h, admin.Give, admin.GiveRequest{Player: "Ada", ItemID: "wood", Count: 60}))
	h.do(ada, "place", client.Fields{"structureId": "chest", "x": 1, "y": 0, "rotation": 0})
	wood := func(count int) client.Fields {
		return client.Fields{"container": "s1", "itemId": "wood", "count": count}
	}
	h.do(ada, "store", wood(50))
	h.do(eve, "take", wood(30))
	for _, spammer := range []*client.Client{ada, eve} {
		for range 100 {
			must(spammer.Send("store", wood(1)))
			must(spammer.Send("take", wood(1)))
		}
		h.do(spammer, "say", client.Fields{"text": "done"})
	}
	h.await(func() bool { return strings.Contains(h.activity(admin.ActivityRequest{}), "because the log was full") })
	h.want(len(must(send(h, admin.ListActivity, admin.ActivityRequest{}))) <= 101, "true")
	result := must(send(h, admin.Undo, admin.UndoRequest{Player: "Eve"}))
	h.want([]any{result.Changes[0], result.Skipped}, "[30 wood put back in the chest at 1,0 []]")
}

func TestAFormerNameFindsAPlayerUnlessAnotherHasTakenIt(t *testing.T) {
	h := serve(t)
	h.buildWall(h.join("Eve"), 0)
	h.joinAs("Eve", "Angel")
	h.want(must(send(h, admin.Kick, admin.PlayerRef{Player: "Eve"})).Name, "Angel")
	h.want(must(send(h, admin.Ban, admin.BanRequest{Player: "Eve", KeepInvite: true})).Name, "Angel")

	h.joinAs("Newcomer", "Eve")
	_, err := send(h, admin.PreviewUndo, admin.UndoRequest{Player: "Eve"})
	h.wantIn(err, `(now "Angel")`)
	later := admin.UndoRequest{Player: "Eve", SinceT: time.Now().Unix() + 60}
	h.want(must(send(h, admin.PreviewUndo, later)).Name, "Eve")
}

func TestADamagedLogStaysAProblemAfterANewOneHasBegun(t *testing.T) {
	h := serve(t)
	eve := h.join("Eve")
	h.wantIn(h.activity(admin.ActivityRequest{}), "joined")
	// In one step, because a prune that found the file empty for a moment would begin a new log over the junk.
	path := filepath.Join(h.store.String(), activity.FileName)
	check(t, os.WriteFile(path+".junk", bytes.Repeat([]byte("junk"), 4096), 0o600))
	check(t, os.Rename(path+".junk", path))
	h.buildWall(eve, 0)
	h.activity(admin.ActivityRequest{}) // whose write sets the file aside
	h.wantIn(h.activity(admin.ActivityRequest{}), "placed")
	h.wantIn(must(send(h, admin.GetStatus, admin.Empty{})).Problems, "activityLost")
}
