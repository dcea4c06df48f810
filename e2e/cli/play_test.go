package cli

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"driftlands/internal/protocol"

	. "driftlands/e2e/harness"
)

func TestTwoFriendsStockAChestAThirdJoinsLateAndARestartKeepsItAll(t *testing.T) {
	t.Parallel()
	data := NewWorld(t)
	d := Serve(t, data)
	ada, bo := d.Join("Ada"), d.Join("Bo")

	// A tree and a rock stand on either side of the meadow's landing.
	Walk(3450, ada, bo)
	for range 6 {
		ada.MustDo("harvest", Fields{"docking": "0:0:0", "nodeId": "n8"})
		bo.MustDo("harvest", Fields{"docking": "0:0:0", "nodeId": "n12"})
	}
	Walk(2250, ada, bo)
	chest := "s" + ada.MustDo("place", Fields{"structureId": "chest", "x": 22, "y": 1, "rotation": 0}).InstanceID
	bo.MustDo("store", Fields{"container": chest, "itemId": "stone", "count": 12})
	ada.MustDo("take", Fields{"container": chest, "itemId": "stone", "count": 2})
	axe := ada.MustDo("craft", Fields{"recipeId": "stone_axe"}).InstanceTag
	ada.MustDo("equip", Fields{"instanceTag": axe})
	ada.MustDo("store", Fields{"container": chest, "itemId": "wood", "count": 1})
	bo.MustDo("move", Fields{"dx": -100, "dy": 30})

	cy := d.Join("Cy")
	stone := CountItem(cy.Mirror, "sharedStorage", chest, "stone")
	wood := CountItem(cy.Mirror, "sharedStorage", chest, "wood")
	if stone != 10 || wood != 1 {
		t.Errorf("the chest holds %d stone and %d wood", stone, wood)
	}
	for _, p := range []Player{ada, bo} {
		p.WaitUntil(func() bool { return p.Drain >= cy.Drain })
		theirs := p.Tables()
		if len(theirs["carries"]) != 1 || theirs["carries"][p.Welcome.You] == nil {
			t.Errorf("a player sees the bags %s", theirs["carries"])
		}
		if len(theirs["notes"]) != 1 || theirs["notes"][p.Welcome.You] == nil {
			t.Errorf("a player sees the notes %s", theirs["notes"])
		}
		theirs["carries"], theirs["notes"] = cy.Tables()["carries"], cy.Tables()["notes"]
		if diff := cmp.Diff(theirs, cy.Tables()); diff != "" {
			t.Error(diff)
		}
	}

	d.Stop()
	err := ada.Until(t.Context(), func() bool { return false })
	if !errors.Is(err, protocol.Stopping) || ada.Durable != ada.Drain {
		t.Errorf("ended with %v at %+v", err, ada.Progress)
	}

	// A new folder, port and invite change nobody's identity.
	moved := filepath.Join(t.TempDir(), "worlds", "any name")
	Check(t, os.MkdirAll(moved, 0o755))
	Check(t, os.Rename(SavePath(t, data), filepath.Join(moved, "save.json")))
	again := Serve(t, filepath.Dir(filepath.Dir(moved)))
	again.Invite = ""
	after := again.Join("Ada").Tables()
	for _, id := range []string{
		"knownLandTemplates", "knownRecipes", "harvestDiffs", "structures",
		"instanceMetadata", "carries", "sharedStorage", "players",
	} {
		if diff := cmp.Diff(ada.Tables()[id], after[id]); diff != "" || len(after[id]) == 0 {
			t.Errorf("%s: %s", id, diff)
		}
	}
}

func TestEveryStopSignalSavesEvenWhenSentTwice(t *testing.T) {
	t.Parallel()
	data := NewWorld(t)
	GrantAda(t, data, 50)
	for i, s := range []os.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, nil} {
		d := Serve(t, data)
		ada := d.Join("Ada")
		if got := CountItem(ada.Mirror, "carries", ada.Welcome.You, "wood"); got != int64(50-i) {
			t.Fatalf("start %d has %d wood", i, got)
		}
		if s != nil {
			ada.MustDo("discard", Fields{"itemId": "wood", "count": 1})
			d.Signal(s)
			ada.WaitUntil(func() bool { return ada.Durable == ada.Drain })
			_ = d.Cmd.Process.Signal(s)
			Check(t, d.Cmd.Wait())
		}
	}
}

func TestUnderNohupALogoutStopsNothing(t *testing.T) {
	t.Parallel()
	cmd := ServeCommand(NewWorld(t))
	cmd.Path, cmd.Args = RequireProgram(t, "nohup"), append([]string{"nohup"}, cmd.Args...)
	d := Launch(t, cmd)
	ada := d.Join("Ada")
	d.Signal(syscall.SIGHUP)
	for range 10 {
		ada.MustDo("say", Fields{"text": "still here"})
	}
}

func TestAFailedFinalFlushExits1(t *testing.T) {
	t.Parallel()
	data := NewWorld(t)
	d := Launch(t, ServeCommand(data, "--stop-timeout", "300ms"))
	ada, save := d.Join("Ada"), SavePath(t, data)
	ada.WaitUntil(func() bool { return ada.Durable >= ada.Welcome.Drain })
	// Saving now fails, because a file cannot be renamed over a folder.
	Check(t, errors.Join(os.Rename(save, save+".away"), os.Mkdir(save, 0o755)))
	d.Signal(syscall.SIGTERM)
	err := ada.Until(t.Context(), func() bool { return false })
	_ = d.Cmd.Wait()
	if !errors.Is(err, protocol.StoppingUnsaved) || d.Cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("%v, and %v", err, d.Cmd.ProcessState)
	}
}

func TestBuildingAndDemolishingAddNothingToTheLog(t *testing.T) {
	t.Parallel()
	data := NewWorld(t)
	GrantAda(t, data, 50)
	d, log := serveLogged(t, data)
	ada := d.Join("Ada")
	wall := ada.MustDo("place", Fields{"structureId": "wall", "x": 0, "y": 2, "rotation": 0})
	ada.MustDo("demolish", Fields{"instanceId": wall.InstanceID})
	d.Stop()
	if strings.Contains(log.String(), "demolished") {
		t.Error("the log has a line for a player's action")
	}
	WantIn(t, runCLI(t, data, "activity"), "demolished")
}
