package platform

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	. "driftlands/e2e/harness"
)

// A windowsPC is a Wine prefix with the Windows build on its drive C.
type windowsPC struct {
	build
	driveC  string
	home    string // C:\users\Zoë Müller
	program string // driftlandsd.exe, in the downloads
	desktop string // the program in testdata/desktop
}

const (
	windowsUser = "Zoë Müller"
	// isolatedVariable is set in a test process that has a network and mounts of its own.
	isolatedVariable = "E2E_ISOLATED"
)

// onWindows runs a test on a new Windows PC, whose only network is a loopback of its own.
// For that it starts the calling test again in another process.
func onWindows(t *testing.T, test func(pc windowsPC)) {
	if os.Getenv(isolatedVariable) != "" {
		Output(t, exec.Command("ip", "link", "set", "lo", "up"))
		test(newWindowsPC(t))
		return
	}
	again := exec.Command("unshare", "--net", "--mount", os.Args[0],
		"-test.run", "^"+t.Name()+"$", "-test.v", "-test.timeout", "8m", "-binary", Binary, "-platforms", *platformsCache)
	again.Env = append(os.Environ(), isolatedVariable+"=1")
	again.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	buildForWindows(t) // here, where Go can still fetch modules, and before any test runs the builds
	t.Parallel()
	out, err := again.CombinedOutput()
	t.Logf("%s", out)
	Check(t, err)
}

func buildForWindows(t *testing.T) {
	crossBuild(t, "windows/amd64")
	compile := exec.Command("go", "build", "-trimpath", "-o", buildsDir()+"/desktop.exe", "./testdata/desktop")
	compile.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=windows", "GOARCH=amd64")
	Output(t, compile)
}

func newWindowsPC(t *testing.T) windowsPC {
	prefix := t.TempDir()
	pc := windowsPC{driveC: filepath.Join(prefix, "drive_c")}
	pc.home = filepath.Join(pc.driveC, "users", windowsUser)
	pc.program = filepath.Join(pc.home, "Téléchargements", "driftlandsd.exe")
	pc.desktop = filepath.Join(pc.driveC, "tools", "desktop.exe")
	pc.build = build{
		t:      t,
		prefix: []string{"wine", pc.program},
		env: []string{
			"WINEPREFIX=" + prefix, "HOME=" + t.TempDir(), "USER=" + windowsUser, "LC_ALL=C.UTF-8", "DISPLAY=",
			"WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=", // no Mono, Gecko or menu entries
		},
		path: func(local string) string {
			return "C:" + strings.ReplaceAll(strings.TrimPrefix(local, pc.driveC), "/", `\`)
		},
	}
	t.Cleanup(func() {
		pc.runQuietly("wineserver", "--kill") // the server of this prefix, with all its processes
		pc.runQuietly("wineserver", "--wait")
	})
	pc.runQuietly("wine", "wineboot", "--init")
	// Without a graphics driver Wine opens no console. The null driver needs no display.
	pc.runQuietly("wine", "reg", "add", `HKCU\Software\Wine\Drivers`, "/v", "Graphics", "/d", "null")
	pc.runQuietly("wine", "reg", "delete", `HKCR\http\shell\open`, "/f")
	pc.runQuietly("wine", "reg", "add", `HKCR\http\shell\open\command`, "/ve", "/d", pc.path(pc.desktop)+` browse C:\opened "%1"`)
	pc.runQuietly("wineserver", "--kill")
	pc.runQuietly("wineserver", "--wait")
	pc.runQuietly("wineserver", "--persistent")
	pc.runQuietly("wine", "wineboot")

	pc.addRandomSource()
	pc.install(buildsDir()+"/driftlandsd-windows-amd64.exe", pc.program)
	pc.install(buildsDir()+"/desktop.exe", pc.desktop)
	return pc
}

// runQuietly takes no output, because Wine's background processes would inherit the pipe and keep it open.
func (pc windowsPC) runQuietly(words ...string) {
	pc.t.Helper()
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Env = pc.command().Env
	if err := cmd.Run(); err != nil {
		pc.t.Errorf("%s: %v", cmd, err)
	}
}

// addRandomSource adds a library that Go needs and Wine 8 lacks. Its one function forwards to an older one.
func (pc windowsPC) addRandomSource() {
	library := filepath.Join(pc.driveC, "windows", "system32", "bcryptprimitives.dll")
	if Exists(library) {
		return
	}
	exports := filepath.Join(pc.t.TempDir(), "exports.def")
	Check(pc.t, os.WriteFile(exports, []byte("EXPORTS\nProcessPrng=advapi32.SystemFunction036\n"), 0o644))
	Output(pc.t, exec.Command("ld", "-m", "i386pep", "--shared", "-e", "0", "-o", library, exports))
}

func (pc windowsPC) install(source, target string) {
	Check(pc.t, os.MkdirAll(filepath.Dir(target), 0o755))
	WriteProgram(pc.t, target, ReadFile(pc.t, source))
}

// wine prepares any Windows program.
func (pc windowsPC) wine(words ...string) *exec.Cmd {
	cmd := exec.Command("wine", words...)
	cmd.Env = pc.command().Env
	return cmd
}

// startAndReadLine starts a program, which is killed when the test ends, and waits for its first line.
func (pc windowsPC) startAndReadLine(cmd *exec.Cmd) string {
	pc.t.Helper()
	stdout, err := cmd.StdoutPipe()
	Check(pc.t, err)
	Check(pc.t, cmd.Start())
	pc.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	line, err := bufio.NewReader(stdout).ReadString('\n')
	Check(pc.t, err)
	return strings.TrimSpace(line)
}

// What a program that has a file open lets others do with it.
const (
	shareNothing   = "0"
	shareReadWrite = "3" // but not renaming or deleting
)

// hold has another program open a file.
func (pc windowsPC) hold(path, share string) (release func()) {
	pc.t.Helper()
	cmd := pc.wine(pc.desktop, "hold", share, pc.path(path))

	stdin, err := cmd.StdinPipe()
	Check(pc.t, err)
	pc.startAndReadLine(cmd)
	return func() { _ = stdin.Close() }
}

// runPasted runs a driftlandsd command line in the Command Prompt.
func (pc windowsPC) runPasted(line string) string {
	pc.t.Helper()
	cmd := pc.wine("cmd", "/c", "%PASTED%")
	cmd.Env = append(cmd.Env, "PASTED="+line)
	cmd.Dir = filepath.Dir(pc.program)
	return Output(pc.t, cmd)
}
