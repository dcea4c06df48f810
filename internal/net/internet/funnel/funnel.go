// Package funnel runs the host's own tailscale program, to open a Tailscale Funnel. It knows nothing of the game.
package funnel

import (
	"bufio"
	"context"
	"net/netip"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
)

// A State has either the Funnel's URL, or a problem with its advice.
type State struct{ URL, Problem, Advice string }

// places are where the program is looked for. The apps for macOS and Windows may not put it on the PATH.
var places = []string{"tailscale", "/Applications/Tailscale.app/Contents/MacOS/Tailscale", `C:\Program Files\Tailscale\tailscale.exe`}

const (
	availableLine = "Available on the internet:"
	maxLinesKept  = 20
	turnOn        = "allow HTTPS and Funnel for this machine, as https://tailscale.com/s/no-funnel explains"
)

// causes are known by what the program prints.
var causes = []struct{ printed, problem, advice string }{
	{"Logged out", "Tailscale is signed out", "open the Tailscale app and sign in, or run `tailscale up`"},
	{"Tailscale is stopped", "Tailscale is disconnected", "open the Tailscale app and connect, or run `tailscale up`"},
	{"failed to connect to local", "Tailscale is not running", "start the Tailscale app, or its service tailscaled"},
	{"Access denied", "this user may not change Tailscale's settings", "run `sudo tailscale set --operator=USER` once, with the server's user"},
	{"already exists for port", "something else is shared through Tailscale on port 443", "end that first; `tailscale serve status` shows it"},
	{"Funnel not available", "Funnel is off in your Tailscale account", turnOn},
}

// Run keeps a Funnel to a local port open until ctx or the program ends. It reports each State, and last one with a problem.
func Run(ctx context.Context, target netip.AddrPort, report func(State)) {
	i := slices.IndexFunc(places, func(place string) bool {
		_, err := exec.LookPath(place)
		return err == nil
	})
	if i < 0 {
		report(State{Problem: "Tailscale is not installed", Advice: "install it from https://tailscale.com/download, and sign in"})
		return
	}
	// Without --bg, the Funnel lasts as long as the program, so killing that closes it.
	program := exec.CommandContext(ctx, places[i], "funnel", "http://"+target.String())
	program.Env = append(os.Environ(), "TAILSCALE_BE_CLI=1") // or else the macOS app may open its window
	endWithParent(program)
	runtime.LockOSThread() // on Linux, the parent is the thread
	defer runtime.UnlockOSThread()
	output, err := program.StdoutPipe()
	if err == nil {
		program.Stderr = program.Stdout
		err = program.Start()
	}
	if err != nil {
		report(State{Problem: "Tailscale could not be started: " + err.Error(), Advice: "install it again"})
		return
	}
	defer context.AfterFunc(ctx, func() { _ = output.Close() })()
	last := follow(bufio.NewScanner(output), report)
	_ = output.Close()
	_ = program.Wait() // what it has printed says more
	report(last)
}

// follow reads the program's output to its end, and returns the State for the time after that.
func follow(lines *bufio.Scanner, report func(State)) State {
	var printed []string
	var toEnable State
	isAvailable := false
	for lines.Scan() {
		line := strings.TrimSpace(lines.Text())
		address, err := url.Parse(line)
		switch {
		case line == availableLine:
			isAvailable = true
		case err == nil && address.Scheme == "https" && isAvailable:
			toEnable, printed = State{}, nil
			report(State{URL: "https://" + address.Host + "/"})
		case err == nil && address.Scheme == "https":
			// The program may wait until someone has done this.
			toEnable = State{Problem: "Funnel is off in your Tailscale account", Advice: "open " + line + " and turn it on"}
			report(toEnable)
		case line != "":
			printed = append(printed[max(len(printed)-maxLinesKept, 0):], line)
		}
	}
	text := strings.Join(printed, " ")
	for _, cause := range causes {
		if strings.Contains(text, cause.printed) {
			return State{Problem: cause.problem, Advice: cause.advice}
		}
	}
	if toEnable.Problem != "" {
		return toEnable
	}
	_, lastWords, _ := strings.Cut(text, "Press Ctrl+C to exit.")
	if !isAvailable {
		lastWords = " " + text
	}
	return State{Problem: strings.TrimSuffix("Tailscale has closed the Funnel:"+lastWords, ":"), Advice: "check that Tailscale is connected"}
}
