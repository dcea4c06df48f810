package cli

import (
	"context"
	"os/exec"
	"testing"
	"time"

	. "driftlands/e2e/harness"
)

func TestAReleasesSDKPlays(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		in := r.install(t, "folder")
		in.run("world create --seed 7")
		d := in.serve()
		r.playAsAda(in, d)
		d.Stop()
	})
}

// playAsAda gives Ada materials, and runs play.js with the release's SDK. The world must be new.
func (r release) playAsAda(in installation, d *Daemon, flags ...string) {
	node := RequireProgram(in.t, "node")
	Check(in.t, d.Join("Ada").Close())
	in.run("give Ada wood 40")
	in.run("give Ada stone 10")
	in.run("give Ada orchard.apple 3")

	ctx, cancel := context.WithTimeout(in.t.Context(), 2*time.Minute)
	defer cancel()
	args := []string{"--experimental-websocket", "testdata/releases/play.js", r.path("sdk.js"), d.Link, TokenOf("Ada")}
	Output(in.t, exec.CommandContext(ctx, node, append(args, flags...)...))
}
