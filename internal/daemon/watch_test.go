package daemon

import (
	"path/filepath"
	"testing"
)

func TestPlayersSeeAScriptsMistakeWholeAndWithoutTheDataFolder(t *testing.T) {
	settings := newSettings(t)
	mistake := filepath.Join("bell", "main.star") + ", line 1: numbers are integers, so divide with //"
	got := notReloaded(settings, filepath.Join(settings.Host.DataDir, "packs")+string(filepath.Separator)+mistake)
	if got != "Not reloaded: "+mistake {
		t.Errorf("got %q", got)
	}
}
