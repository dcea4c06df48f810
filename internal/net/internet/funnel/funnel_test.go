package funnel

import (
	"bufio"
	"reflect"
	"strings"
	"testing"
)

// `scripts/platforms tailscale` runs the real program. Its test control server always allows a Funnel.
func TestTheProgramsOutputIsUnderstood(t *testing.T) {
	const enable = "Funnel is not enabled on your tailnet.\nTo enable, visit:\n\n   https://login.tailscale.com/f/funnel?node=n1\n\n"
	const open = "Available on the internet:\n\nhttps://home.example.ts.net/\n|-- proxy http://127.0.0.1:7780\n\nPress Ctrl+C to exit.\n"
	off := State{Problem: "Funnel is off in your Tailscale account", Advice: "open https://login.tailscale.com/f/funnel?node=n1 and turn it on"}
	opened := State{URL: "https://home.example.ts.net/"}
	closed := func(words string) State {
		return State{Problem: "Tailscale has closed the Funnel" + words, Advice: "check that Tailscale is connected"}
	}
	for output, want := range map[string][]State{
		enable:                       {off, off},
		enable + "Success.\n" + open: {off, opened, closed("")},
		open + "EOF\n":               {opened, closed(": EOF")},
		"something new\n":            {closed(": something new")},
		"Funnel not available; HTTPS must be enabled. See https://tailscale.com/s/https.\n": {{Problem: off.Problem, Advice: turnOn}},
	} {
		var got []State
		last := follow(bufio.NewScanner(strings.NewReader(output)), func(s State) { got = append(got, s) })
		if got = append(got, last); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %q, want %q", output, got, want)
		}
	}
}
