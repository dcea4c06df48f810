package platform

import (
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	. "driftlands/e2e/harness"
)

const (
	defaultAddress = "127.0.0.1:7780"
	closePrompt    = "Press Enter to close this window."
)

// A window is a console with a program in it.
type window struct {
	pc       windowsPC
	pid      string // as Windows counts
	launcher *exec.Cmd
}

// open starts a command line in a new console, from a parent process with the given name.
func (pc windowsPC) open(parent, commandLine string) window {
	launcher := filepath.Join(filepath.Dir(pc.desktop), parent)
	if !Exists(launcher) {
		pc.install(pc.desktop, launcher)
	}
	// Wine would run its own explorer.exe in place of this one.
	cmd := pc.wine(launcher, "start", commandLine)
	cmd.Env = append(cmd.Env, "WINEDLLOVERRIDES=mscoree,mshtml=;explorer.exe=n,b")
	return window{pc, pc.startAndReadLine(cmd), cmd}
}

func (pc windowsPC) commandLine(args string) string {
	return strings.TrimSpace(`"` + pc.path(pc.program) + `" ` + args)
}

// await returns what the window shows, once that includes text.
func (w window) await(text string) (shown string) {
	w.pc.t.Helper()
	defer func() {
		if !strings.Contains(shown, text) {
			w.pc.t.Logf("the window shows:\n%s", shown)
		}
	}()
	Eventually(w.pc.t, "the window shows "+text, func() bool {
		out, _ := w.pc.wine(w.pc.desktop, "read", w.pid).CombinedOutput() // it fails until the console is there
		shown = string(out)
		return strings.Contains(shown, text)
	})
	return shown
}

// do presses Enter or closes the window.
func (w window) do(action string) { Output(w.pc.t, w.pc.wine(w.pc.desktop, action, w.pid)) }

func (w window) wantExit(want int) {
	w.pc.t.Helper()
	if code := (&Daemon{Cmd: w.launcher}).ExitCode(); code != want {
		w.pc.t.Fatalf("the exit code is %d, want %d", code, want)
	}
}

// server returns the server whose link the window shows.
func (w window) server() *Daemon {
	t := w.pc.t
	// Reading the window would make the server think that it shares the console, so first let it decide.
	Eventually(t, "the default port is open", func() bool {
		conn, err := net.Dial("tcp", defaultAddress)
		return err == nil && conn.Close() == nil
	})
	shown := w.await("can open it")
	link := regexp.MustCompile(`http://[\w.]+:7780/#invite=(\S+)`).FindStringSubmatch(shown)
	if link == nil {
		t.Fatal("there is no link in:\n", shown)
	}
	return &Daemon{T: t, Address: defaultAddress, Invite: link[1]}
}

// useOwnersPage follows the link that the browser has been given, and does what the first run does.
func (pc windowsPC) useOwnersPage() {
	t, opened := pc.t, filepath.Join(pc.driveC, "opened")
	Eventually(t, "the browser is opened", func() bool { return Exists(opened) && strings.HasSuffix(ReadFile(t, opened), "\n") })
	page, key, _ := strings.Cut(strings.TrimSpace(ReadFile(t, opened)), "#key=")
	Check(t, os.Remove(opened))
	_, script := Fetch(t, "GET", page+"first-run.js", "", "")
	WantIn(t, script, "Which world?")
	_, answer := Fetch(t, "POST", page+"api/session", key, "")
	var session struct{ Key string }
	Check(t, json.Unmarshal([]byte(answer), &session))
	_, drives := Fetch(t, "GET", page+"api/folders", session.Key, "")
	WantIn(t, drives, windowsUser)
	for _, change := range []string{`{"set": {"acmeEmail": "a@example.org"}}`, `{"unset": ["acmeEmail"]}`} { // each restarts
		_, answer = Fetch(t, "POST", page+"api/settings", session.Key, change)
		WantIn(t, answer, "needsRestart")
	}
}

func TestOnPlatformWindowsADoubleClickServesAndClosingTheWindowSaves(t *testing.T) {
	skipUnlessOnPlatforms(t)
	onWindows(t, func(pc windowsPC) {
		w := pc.open("explorer.exe", pc.commandLine(""))
		w.server()
		pc.useOwnersPage()
		w.server().Join("Ada")
		w.await("Closing it saves and stops.")
		data := filepath.Join(pc.home, "AppData", "Local", "Driftlands")
		WantIn(t, Output(t, pc.command("world", "list")), pc.path(WorldDir(t, data)))

		t.Log("A second double click opens the running server's page.")
		second := pc.open("explorer.exe", pc.commandLine(""))
		pc.useOwnersPage()
		second.wantExit(0)
		w.server().Join("Ada")

		t.Log("A shortcut to another command stays open too.")
		status := pc.open("explorer.exe", pc.commandLine("status"))
		WantIn(t, status.await(closePrompt), "Ada")
		status.do("enter")
		status.wantExit(0)

		t.Log("Closing saves even a position, which a kill would lose.")
		ada := w.server().Join("Ada")
		Walk(ada.X()+300, ada)
		x := ada.X()
		began := time.Now()
		w.do("close")
		w.wantExit(0)
		t.Logf("the server ended %v after its window was closed", time.Since(began))

		t.Log("Without arguments, the program also serves when another launcher starts it.")
		w = pc.open("browser.exe", pc.commandLine(""))
		if got := w.server().Join("Ada").X(); got != x {
			t.Errorf("Ada is at %d, want %d", got, x)
		}
		Output(t, pc.command("stop"))
		w.wantExit(0)

		t.Log("A shortcut may add flags.")
		w = pc.open("explorer.exe", pc.commandLine("--max-players 3"))
		w.server()
		WantIn(t, Output(t, pc.command("status")), "0 of 3")
		w.do("close")
		w.wantExit(0)

		t.Log("A mistake in the settings stays on the screen, but a scheduled task is not kept waiting.")
		Check(t, os.MkdirAll(filepath.Join(data, "config"), 0o755))
		Check(t, os.WriteFile(filepath.Join(data, "config", "host.json"), []byte(`{"lisen": ":1"}`), 0o644))
		w = pc.open("explorer.exe", pc.commandLine(""))
		WantIn(t, w.await(closePrompt), `did you mean "listen"`)
		w.do("enter")
		w.wantExit(2)
		pc.open("scheduler.exe", pc.commandLine("serve")).wantExit(2)
	})
}

func TestOnPlatformWindowsInATerminalNoArgumentsPrintTheHelp(t *testing.T) {
	skipUnlessOnPlatforms(t)
	onWindows(t, func(pc windowsPC) {
		WantIn(t, Output(t, pc.command()), "Start here:")

		pc.install(pc.program, filepath.Join(pc.driveC, "driftlandsd.exe"))
		script := "C:\\driftlandsd.exe\r\nif not errorlevel 1 echo > C:\\returned\r\n"
		Check(t, os.WriteFile(filepath.Join(pc.driveC, "typed.bat"), []byte(script), 0o644))
		w := pc.open("explorer.exe", `cmd /k C:\typed.bat`)
		Eventually(t, "the program returns", func() bool { return Exists(filepath.Join(pc.driveC, "returned")) })
		if shown := w.await("for more information about a command"); strings.Contains(shown, closePrompt) {
			t.Error(shown)
		}
	})
}
