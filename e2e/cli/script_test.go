package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"driftlands/internal/client"
	"driftlands/internal/protocol"
	"driftlands/internal/store/postgres/pgtest"

	. "driftlands/e2e/harness"
)

// A scriptState holds the daemon and the players that one script has started.
// Scripts can use these commands in addition to testscript's own:
//
//	exits N ARGS            run driftlandsd, and expect that exit code
//	waitfor TEXT ARGS       run driftlandsd until its stdout has TEXT
//	keep VAR PATTERN        set a variable to a match in the last stdout
//	serve ARGS, crash       start the daemon and set $INVITE; kill the daemon
//	ended                   expect the daemon to exit cleanly, and write its log to the file "log"
//	join WHO CODE [CLOSE]   join with a token and name of WHO, or with no name as ~WHO
//	rejoin WHO NAME         join with the token of WHO, under another name
//	leave WHO               disconnect
//	does WHO TYPE JSON      send a command that must succeed
//	sees WHO TEXT           wait for TEXT in a row, or at the start of an announcement
//	closed WHO REASON       wait for the connection to close with REASON
//	logs TEXT               wait for TEXT in the daemon's log
//	truncate FILE BYTES     cut a file short
//	replace FILE OLD NEW    edit a file
//	cpdir FROM TO           copy a folder
//	get PATH                fetch from the admin listener into stdout, without the token
//	hostapi STATUS KEY METHOD PATH [BODY]
//	                        call the host page's API, expect that status, and write the answer to stdout
//	database                start PostgreSQL, and set $URL, its $PASSWORD, and a free address $ADMIN
type scriptState struct {
	t       testing.TB
	daemon  *Daemon
	log     LogFile // of all its daemons
	players map[string]Player
}

type scriptStateKey struct{}

func TestCommandLine(t *testing.T) {
	t.Parallel()
	commands := map[string]func(*testscript.TestScript, bool, []string){}
	for name, run := range map[string]func(*scriptState, *testscript.TestScript, []string){
		"exits":    (*scriptState).exits,
		"waitfor":  (*scriptState).waitFor,
		"keep":     (*scriptState).keep,
		"serve":    (*scriptState).serve,
		"ended":    (*scriptState).ended,
		"get":      (*scriptState).get,
		"join":     (*scriptState).join,
		"rejoin":   (*scriptState).rejoin,
		"hostapi":  (*scriptState).hostAPI,
		"does":     (*scriptState).does,
		"sees":     (*scriptState).sees,
		"logs":     (*scriptState).logs,
		"closed":   (*scriptState).closed,
		"database": (*scriptState).database,
		"crash":    func(s *scriptState, _ *testscript.TestScript, _ []string) { s.daemon.Kill() },
		"cpdir": func(_ *scriptState, ts *testscript.TestScript, args []string) {
			ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(ts.MkAbs(args[0]))))
		},
		"replace": func(_ *scriptState, ts *testscript.TestScript, args []string) {
			before, after, found := strings.Cut(ts.ReadFile(args[0]), args[1])
			if !found {
				ts.Fatalf("the file does not have that text")
			}
			ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(before+args[2]+after), 0o644))
		},
		"truncate": func(_ *scriptState, ts *testscript.TestScript, args []string) {
			size, err := strconv.ParseInt(args[1], 10, 64)
			ts.Check(errors.Join(err, os.Truncate(ts.MkAbs(args[0]), size)))
		},
		"leave": func(s *scriptState, ts *testscript.TestScript, args []string) {
			ts.Check(s.players[args[0]].Close())
		},
	} {
		commands[name] = func(ts *testscript.TestScript, _ bool, args []string) {
			run(ts.Value(scriptStateKey{}).(*scriptState), ts, args)
		}
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata", Cmds: commands,
		Setup: func(env *testscript.Env) error {
			env.Values[scriptStateKey{}] = &scriptState{t: env.T().(testing.TB), players: map[string]Player{}}
			env.Setenv("DRIFTLANDS_DATA_DIR", filepath.Join(env.WorkDir, "data"))
			golden, err := filepath.Abs("../internal/worlds/testdata/format-1.json")
			env.Setenv("GOLDEN", golden)
			env.Setenv("EXAMPLES", filepath.Join(golden, "../../../../examples/packs"))
			env.Setenv("DRIFTLANDS_LISTEN", "127.0.0.1:0")
			return err
		},
	})
}

func (s *scriptState) exits(ts *testscript.TestScript, args []string) {
	got := "exit status 0"
	if err := ts.Exec(Binary, args[1:]...); err != nil {
		got = err.Error()
	}
	if got != "exit status "+args[0] {
		ts.Fatalf("got %s", got)
	}
}

func (s *scriptState) waitFor(ts *testscript.TestScript, args []string) {
	Eventually(s.t, args[0], func() bool {
		return ts.Exec(Binary, args[1:]...) == nil && strings.Contains(ts.ReadFile("stdout"), args[0])
	})
}

func (s *scriptState) logs(_ *testscript.TestScript, args []string) {
	s.log.Await(args[0])
}

func (s *scriptState) keep(ts *testscript.TestScript, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no match")
	}
	ts.Setenv(args[0], match[1])
}

func (s *scriptState) serve(ts *testscript.TestScript, args []string) {
	cmd := ServeCommand(ts.Getenv("DRIFTLANDS_DATA_DIR"), append(args, "--log-level", "debug")...)
	if s.daemon == nil {
		s.log = LogTo(s.t, cmd)
	} else {
		cmd.Stderr = s.daemon.Cmd.Stderr
	}
	s.daemon = Launch(s.t, cmd)
	ts.Setenv("INVITE", s.daemon.Invite)
}

func (s *scriptState) database(ts *testscript.TestScript, _ []string) {
	ts.Setenv("URL", pgtest.Start(s.t).URL())
	ts.Setenv("PASSWORD", pgtest.Password)
	ts.Setenv("ADMIN", FreeAddress(s.t).String())
}

func (s *scriptState) ended(ts *testscript.TestScript, _ []string) {
	ts.Check(s.daemon.Cmd.Wait())
	ts.Check(os.WriteFile(ts.MkAbs("log"), []byte(s.log.String()), 0o644))
}

func (s *scriptState) get(ts *testscript.TestScript, args []string) {
	response, err := http.Get("http://" + EndpointOf(s.t, ts.Getenv("DRIFTLANDS_DATA_DIR")).Address + args[0])
	ts.Check(err)
	defer response.Body.Close()
	_, err = io.Copy(ts.Stdout(), response.Body)
	ts.Check(err)
}

func (s *scriptState) hostAPI(ts *testscript.TestScript, args []string) {
	status, text := Fetch(s.t, args[2], "http://"+s.daemon.Address+"/host/api"+args[3], args[1], strings.Join(args[4:], ""))
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("got %d: %s", status, text)
	}
	fmt.Fprint(ts.Stdout(), text)
}

func (s *scriptState) rejoin(ts *testscript.TestScript, args []string) {
	hello := protocol.Hello{Token: TokenOf(args[0]), Name: args[1]}
	c, err := client.Dial(s.t.Context(), "ws://"+s.daemon.Address+"/ws", hello)
	ts.Check(err)
	ts.Defer(func() { _ = c.Close() })
	s.players[args[0]] = Player{Client: c, T: s.t}
}

func (s *scriptState) join(ts *testscript.TestScript, args []string) {
	hello := protocol.Hello{Token: TokenOf(args[0]), Invite: args[1]}
	if !strings.HasPrefix(args[0], "~") {
		hello.Name = args[0]
	}
	c, err := client.Dial(s.t.Context(), "ws://"+s.daemon.Address+"/ws", hello)
	if len(args) > 2 {
		wantReason(ts, err, args[2])
		return
	}
	ts.Check(err)
	ts.Defer(func() { _ = c.Close() })
	s.players[args[0]] = Player{Client: c, T: s.t}
}

func wantReason(ts *testscript.TestScript, err error, reason string) {
	if !strings.HasSuffix(fmt.Sprint(err), " "+reason) {
		ts.Fatalf("got %v", err)
	}
}

func (s *scriptState) does(ts *testscript.TestScript, args []string) {
	var f Fields
	ts.Check(json.Unmarshal([]byte(args[2]), &f))
	s.players[args[0]].MustDo(args[1], f)
}

func (s *scriptState) sees(ts *testscript.TestScript, args []string) {
	p := s.players[args[0]]
	for range 100 {
		if strings.Contains(fmt.Sprintf("%s", p.Tables()), args[1]) {
			return
		}
		tick, err := p.Next()
		ts.Check(err)
		isAnnouncement := func(e protocol.Event) bool { return e.By == "" && strings.HasPrefix(e.Text, args[1]) }
		if slices.ContainsFunc(tick.Events, isAnnouncement) {
			return
		}
	}
	ts.Fatalf("it never came")
}

func (s *scriptState) closed(ts *testscript.TestScript, args []string) {
	var err error
	for i := 0; i < 100 && err == nil; i++ {
		_, err = s.players[args[0]].Next()
	}
	wantReason(ts, err, args[1])
}
