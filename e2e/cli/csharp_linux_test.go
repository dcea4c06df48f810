package cli

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/gorilla/websocket"

	. "driftlands/e2e/harness"
)

// A csharpRuntime runs the programs in sdk/csharp/DotNet~.
type csharpRuntime struct {
	program    string
	buildFlags []string
}

var (
	dotnetRuntime = csharpRuntime{program: "dotnet"}
	// Mono runs programs that are built for .NET Standard, as Unity's code is. The other build runs the analyzers.
	monoRuntime = csharpRuntime{"mono", []string{"-p:Mono=true", "-p:RunAnalyzers=false"}}
)

// dotnetEnv keeps dotnet from reaching the network, from writing outside home, and from leaving processes behind.
func dotnetEnv(home string) []string {
	return append(os.Environ(),
		"DOTNET_CLI_HOME="+home,
		"DOTNET_CLI_TELEMETRY_OPTOUT=1",
		"DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1",
		"DOTNET_GENERATE_ASPNET_CERTIFICATE=false",
		"DOTNET_NOLOGO=1",
		"DOTNET_EnableDiagnostics=0",
		"DOTNET_LTTNG=0",
		"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", // so that it needs no ICU
		"NO_PROXY=127.0.0.1",
		"no_proxy=127.0.0.1",
	)
}

// dotnetBuild builds a project without NuGet, and returns the folder with the result.
func dotnetBuild(t *testing.T, project string, flags ...string) string {
	dir := t.TempDir()
	args := []string{
		"build", project, "--configuration", "Release", "--artifacts-path", dir,
		"--disable-build-servers", "-maxCpuCount:1", "-warnaserror", "-p:Offline=true",
	}
	cmd := exec.CommandContext(t.Context(), RequireProgram(t, "dotnet"), append(args, flags...)...)
	cmd.Env = dotnetEnv(dir)
	Output(t, cmd)
	return filepath.Join(dir, "bin", filepath.Base(project), "release")
}

// command prepares a program that runs in the repository's root, and is killed after two minutes.
func (r csharpRuntime) command(t *testing.T, assembly string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, RequireProgram(t, r.program), append([]string{assembly}, args...)...)
	cmd.Dir = ".."
	cmd.Env = dotnetEnv(t.TempDir())
	return cmd
}

func TestSlowlyTheCSharpLibrary(t *testing.T) {
	skipUnlessSlow(t)
	t.Parallel()
	for _, runtime := range []csharpRuntime{dotnetRuntime, monoRuntime} {
		t.Run(runtime.program, func(t *testing.T) {
			t.Parallel()
			RequireProgram(t, runtime.program)
			dir := dotnetBuild(t, "../sdk/csharp/DotNet~/Tests", runtime.buildFlags...)
			t.Run("TheConsoleSampleHarvestsAndBuilds", func(t *testing.T) {
				t.Parallel()
				d := Serve(t, NewWorld(t))
				out := Output(t, runtime.command(t, filepath.Join(dir, "Harvester.dll"), d.Link, "Woodpecker"))
				WantIn(t, out, "4 wood", "Built wall 1")
				tables := d.Join("Ada").Tables()
				if len(tables["structures"]) != 1 || len(tables["harvestDiffs"]) != 1 {
					t.Errorf("the structures are %s, and the diffs %s", tables["structures"], tables["harvestDiffs"])
				}
			})
			tests := filepath.Join(dir, "Tests.dll")
			names := strings.Fields(Output(t, runtime.command(t, tests)))
			if len(names) == 0 {
				t.Fatal("the program lists no tests")
			}
			for _, name := range names {
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					runtime.runTest(t, tests, name)
				})
			}
		})
	}
}

func TestSlowlyTheProgramInTheCSharpManualRuns(t *testing.T) {
	skipUnlessSlow(t)
	t.Parallel()
	_, program, _ := strings.Cut(ReadFile(t, "../docs/clients/csharp.md"), "```csharp\n")
	program, _, _ = strings.Cut(program, "```")
	library, err := filepath.Abs("../sdk/csharp/DotNet~/Driftlands/Driftlands.csproj")
	Check(t, err)
	project := filepath.Join(t.TempDir(), "MyClient")
	Check(t, os.CopyFS(project, fstest.MapFS{
		"Program.cs": {Data: []byte(program)},
		"MyClient.csproj": {Data: fmt.Appendf(nil, `<Project Sdk="Microsoft.NET.Sdk">
			<PropertyGroup><OutputType>Exe</OutputType><TargetFramework>net8.0</TargetFramework></PropertyGroup>
			<ItemGroup><ProjectReference Include="%s" /></ItemGroup>
		</Project>`, library)},
	}))
	dir := dotnetBuild(t, project, "-p:RunAnalyzers=false", "-p:RestoreSources="+project)
	out := Output(t, dotnetRuntime.command(t, filepath.Join(dir, "MyClient.dll"), Serve(t, NewWorld(t)).Link))
	WantIn(t, out, "#token=", "I have 0 wood")
}

// runTest answers each line that the test prints with one line, until the test exits.
func (r csharpRuntime) runTest(t *testing.T, assembly, name string) {
	host := csharpHost{t: t, isMono: r.program == "mono", roots: trustStore(t.TempDir()), hungUp: make(chan struct{}, 1)}
	cmd := r.command(t, assembly, name)
	cmd.Env = append(cmd.Env, host.roots.env()...)
	var log bytes.Buffer
	cmd.Stderr = &log
	answers, err := cmd.StdinPipe()
	Check(t, err)
	requests, err := cmd.StdoutPipe()
	Check(t, err)
	Check(t, cmd.Start())
	for lines := bufio.NewScanner(requests); lines.Scan(); {
		_, _ = fmt.Fprintln(answers, host.do(lines.Text())) // if the test has died, Wait reports that
	}
	if err := cmd.Wait(); err != nil {
		t.Errorf("%v\n%s", err, &log)
	} else if log.Len() > 0 {
		t.Log(&log)
	}
}

// A csharpHost runs the servers of one C# test.
type csharpHost struct {
	t       *testing.T
	isMono  bool
	roots   trustStore
	root    *keyPair // signs the certificates of serveTLS
	dataDir string
	daemon  *Daemon
	hungUp  chan struct{} // a client has ended the mock's flood
}

// do carries out a request, and returns the link of the server.
func (h *csharpHost) do(request string) string {
	if kind, ok := strings.CutPrefix(request, "serve tls "); ok {
		return h.serveTLS(kind).Link
	}
	switch request {
	case "serve small", "serve one-seat", "serve without-homestead":
		h.dataDir = NewWorld(h.t)
		GrantAda(h.t, h.dataDir, 50)
		switch request {
		case "serve one-seat":
			WriteConfig(h.t, h.dataDir, "host.json", `{"maxPlayers": 1}`)
		case "serve without-homestead": // whose notes and chat a test would have to know
			WriteConfig(h.t, h.dataDir, "host.json", `{"homestead": false}`)
		}
		h.daemon = Serve(h.t, h.dataDir)
	case "serve big":
		h.daemon = Serve(h.t, BigWorld(h.t, 50_000))
	case "serve https":
		h.daemon = h.serveHTTPS()
	case "stop":
		h.daemon.Stop()
	case "kill":
		h.daemon.Kill()
	case "freeze":
		h.daemon.Freeze()
	case "thaw":
		h.daemon.Thaw()
	case "restart":
		h.daemon = Launch(h.t, Command("serve", "--data-dir", h.dataDir, "--listen", h.daemon.Address))
	case "mock":
		return h.startMock()
	case "await-hang-up":
		select {
		case <-h.hungUp:
		case <-time.After(time.Minute):
			h.t.Fatal("the client went on reading")
		}
		return ""
	default:
		h.t.Fatalf("the test printed %q", request)
	}
	return h.daemon.Link
}

// startMock serves WebSockets that read a hello and then misbehave as their path says.
func (h *csharpHost) startMock() string {
	mux := http.NewServeMux()
	handle := func(pattern string, talk func(*websocket.Conn, *http.Request)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			ws, err := new(websocket.Upgrader).Upgrade(w, r, nil)
			if err != nil {
				return
			}
			defer ws.Close()
			_, _, _ = ws.ReadMessage()
			talk(ws, r)
		})
	}
	handle("/close/{code}/ws", func(ws *websocket.Conn, r *http.Request) {
		code, _ := strconv.Atoi(r.PathValue("code"))
		_ = ws.WriteMessage(websocket.TextMessage, []byte(`{"type":"future"}`))
		_ = ws.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(code, "Why"))
	})
	handle("/flood/ws", func(ws *websocket.Conn, _ *http.Request) {
		for ws.WriteMessage(websocket.TextMessage, []byte(`{"type":"tick"}`)) == nil {
		}
		h.hungUp <- struct{}{}
	})
	server := httptest.NewServer(mux)
	h.t.Cleanup(server.Close)
	return server.URL
}
