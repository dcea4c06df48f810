package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"driftlands/internal/protocol"
)

func TestTwoFriendsStockAChestAThirdJoinsLateAndARestartKeepsItAll(t *testing.T) {
	t.Parallel()
	data := newWorld(t)
	d := serve(t, data)
	ada, bo := d.join("Ada"), d.join("Bo")

	// A tree and a rock stand on either side of the meadow's landing.
	walk(3450, ada, bo)
	for range 6 {
		ada.do("harvest", fields{"docking": "0:0:0", "nodeId": "n8"})
		bo.do("harvest", fields{"docking": "0:0:0", "nodeId": "n12"})
	}
	walk(2250, ada, bo)
	chest := "s" + ada.do("place", fields{"structureId": "chest", "x": 22, "y": 1, "rotation": 0}).InstanceID
	bo.do("store", fields{"container": chest, "itemId": "stone", "count": 12})
	ada.do("take", fields{"container": chest, "itemId": "stone", "count": 2})
	axe := ada.do("craft", fields{"recipeId": "stone_axe"}).InstanceTag
	ada.do("equip", fields{"instanceTag": axe})
	ada.do("store", fields{"container": chest, "itemId": "wood", "count": 1})
	bo.do("move", fields{"dx": -100, "dy": 30})

	cy := d.join("Cy")
	stone := countItem(cy.Mirror, "sharedStorage", chest, "stone")
	wood := countItem(cy.Mirror, "sharedStorage", chest, "wood")
	if stone != 10 || wood != 1 {
		t.Errorf("the chest holds %d stone and %d wood", stone, wood)
	}
	for _, p := range []player{ada, bo} {
		p.until(func() bool { return p.Drain >= cy.Drain })
		theirs := p.Tables()
		if len(theirs["carries"]) != 1 || theirs["carries"][p.Welcome.You] == nil {
			t.Errorf("a player sees the bags %s", theirs["carries"])
		}
		theirs["carries"] = cy.Tables()["carries"]
		if diff := cmp.Diff(theirs, cy.Tables()); diff != "" {
			t.Error(diff)
		}
	}

	d.stop()
	err := ada.Until(t.Context(), func() bool { return false })
	if !errors.Is(err, protocol.Stopping) || ada.Durable != ada.Drain {
		t.Errorf("ended with %v at %+v", err, ada.Progress)
	}

	// A new folder, port and invite change nobody's identity.
	moved := filepath.Join(t.TempDir(), "worlds", "any name")
	check(t, os.MkdirAll(moved, 0o755))
	check(t, os.Rename(savePath(t, data), filepath.Join(moved, "save.json")))
	again := serve(t, filepath.Dir(filepath.Dir(moved)))
	again.invite = ""
	after := again.join("Ada").Tables()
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
	data := newWorld(t)
	grantAda(t, data, 50)
	for i, s := range []os.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, nil} {
		d := serve(t, data)
		ada := d.join("Ada")
		if got := countItem(ada.Mirror, "carries", ada.Welcome.You, "wood"); got != int64(50-i) {
			t.Fatalf("start %d has %d wood", i, got)
		}
		if s != nil {
			ada.do("discard", fields{"itemId": "wood", "count": 1})
			d.signal(s)
			ada.until(func() bool { return ada.Durable == ada.Drain })
			_ = d.cmd.Process.Signal(s)
			check(t, d.cmd.Wait())
		}
	}
}

func TestUnderNohupALogoutStopsNothing(t *testing.T) {
	t.Parallel()
	cmd := serveCommand(newWorld(t))
	cmd.Path, cmd.Args = requireProgram(t, "nohup"), append([]string{"nohup"}, cmd.Args...)
	d := launch(t, cmd)
	ada := d.join("Ada")
	d.signal(syscall.SIGHUP)
	for range 10 {
		ada.do("say", fields{"text": "still here"})
	}
}

func TestAFailedFinalFlushExits1(t *testing.T) {
	t.Parallel()
	data := newWorld(t)
	d := launch(t, serveCommand(data, "--stop-timeout", "300ms"))
	ada, save := d.join("Ada"), savePath(t, data)
	ada.until(func() bool { return ada.Durable >= ada.Welcome.Drain })
	// Saving now fails, because a file cannot be renamed over a folder.
	check(t, errors.Join(os.Rename(save, save+".away"), os.Mkdir(save, 0o755)))
	d.signal(syscall.SIGTERM)
	err := ada.Until(t.Context(), func() bool { return false })
	_ = d.cmd.Wait()
	if !errors.Is(err, protocol.StoppingUnsaved) || d.cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("%v, and %v", err, d.cmd.ProcessState)
	}
}

func TestBuildingAndDemolishingAddNothingToTheLog(t *testing.T) {
	t.Parallel()
	data := newWorld(t)
	grantAda(t, data, 50)
	d, log := serveLogged(t, data)
	ada := d.join("Ada")
	wall := ada.do("place", fields{"structureId": "wall", "x": 0, "y": 2, "rotation": 0})
	ada.do("demolish", fields{"instanceId": wall.InstanceID})
	d.stop()
	if strings.Contains(log.String(), "demolished") {
		t.Error("the log has a line for a player's action")
	}
	wantIn(t, runCLI(t, data, "activity"), "demolished")
}
