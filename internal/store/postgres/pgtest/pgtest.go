// Package pgtest runs a real PostgreSQL for one test, on loopback.
package pgtest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// Password is the password of the only database user.
const Password = "a-password-to-keep-secret"

// nobodyID is the user and group that run the server when the test runs as root. PostgreSQL refuses to run as root.
const nobodyID = 65534

// A Server is a PostgreSQL process. It has the default settings, so commits are really synced to disk.
type Server struct {
	Address string

	t        testing.TB
	bin, dir string
	process  *exec.Cmd
}

// Start returns a new server that is stopped when the test ends.
func Start(t testing.TB) *Server {
	s := newServer(t)
	s.createCluster()
	s.Restart()
	return s
}

// newServer returns a server with a free address and an empty folder.
func newServer(t testing.TB) *Server {
	s := &Server{t: t, bin: findBinDir(t)}
	var err error
	s.dir, err = os.MkdirTemp("", "pgtest") // the user "nobody" could not enter t.TempDir()
	s.check(err)
	t.Cleanup(func() {
		s.Crash()
		_ = os.RemoveAll(s.dir)
	})
	s.chownToServer(s.dir)
	s.Address = s.freeAddress()
	return s
}

// freeAddress picks a port below those that the system hands out, so that no other socket gets it while the server is down.
func (s *Server) freeAddress() (address string) {
	var err error
	for range 100 {
		address = fmt.Sprint("127.0.0.1:", 10_000+rand.IntN(20_000))
		var free net.Listener
		if free, err = net.Listen("tcp", address); err == nil {
			err = free.Close()
			break
		}
	}
	s.check(err)
	return address
}

// chownToServer gives a file to the user who runs the server.
func (s *Server) chownToServer(path string) {
	if os.Geteuid() == 0 {
		s.check(os.Chown(path, nobodyID, nobodyID))
	}
}

func (s *Server) writeFile(name string, data []byte) (path string) {
	path = filepath.Join(s.dir, name)
	s.check(os.WriteFile(path, data, 0o600))
	s.chownToServer(path)
	return path
}

func (s *Server) run(program string, args ...string) {
	if out, err := s.command(program, args...).CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

func findBinDir(t testing.TB) string {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	if len(found) == 0 && os.Getenv("CI") == "true" {
		t.Fatal("needs PostgreSQL's initdb")
	} else if len(found) == 0 {
		t.Skip("needs PostgreSQL's initdb")
	}
	initdb, err := filepath.EvalSymlinks(found[len(found)-1]) // the other programs are beside the link's target
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Dir(initdb)
}

func (s *Server) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	argv := append([]string{filepath.Join(s.bin, program)}, args...)
	if os.Geteuid() == 0 {
		id := strconv.Itoa(nobodyID)
		asNobody := []string{"setpriv", "--reuid", id, "--regid", id, "--clear-groups", "--pdeathsig", "QUIT"}
		argv = append(asNobody, argv...)
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = s.dir
	return cmd
}

// Restart starts a server that is not running, as after Crash, and returns once it accepts connections.
func (s *Server) Restart() { s.RestartUntil("") }

// RestartUntil is like Restart, but also returns once a connection fails with an error that contains refusal.
// An empty refusal matches no error.
func (s *Server) RestartUntil(refusal string) {
	host, port, _ := net.SplitHostPort(s.Address)
	var log strings.Builder
	s.process = s.command("postgres", "-D", "data", "-h", host, "-p", port, "-k", "", "-N", "200")
	s.process.Stderr = &log
	s.check(s.process.Start())
	for began := time.Now(); time.Since(began) < time.Minute; time.Sleep(20 * time.Millisecond) {
		conn, err := pgx.Connect(context.Background(), s.URL())
		if err == nil {
			s.check(conn.Close(context.Background()))
			return
		}
		if refusal != "" && strings.Contains(err.Error(), refusal) {
			return
		}
	}
	s.Crash()
	s.t.Fatalf("PostgreSQL does not answer:\n%s", &log)
}

// Crash stops the server without a clean shutdown, like pg_ctl's immediate mode.
func (s *Server) Crash() {
	if s.process != nil {
		_ = s.process.Process.Signal(syscall.SIGQUIT)
		_ = s.process.Wait()
		s.process = nil
	}
}

// Pid returns the id of the server's parent process.
func (s *Server) Pid() int { return s.process.Process.Pid }

// URL returns the server's connection URL, including the password.
func (s *Server) URL() string { return URL(s.Address) }

// URL returns a connection URL for the test servers at the given addresses. A client tries them in order.
func URL(addresses ...string) string {
	return fmt.Sprintf("postgres://driftlands:%s@%s/postgres?sslmode=disable", Password, strings.Join(addresses, ","))
}

// Await returns once a query gives the wanted rows.
func (s *Server) Await(query, want string) {
	s.t.Helper()
	for began := time.Now(); s.SQL(query) != want; time.Sleep(50 * time.Millisecond) {
		if time.Since(began) > 30*time.Second {
			s.t.Fatalf("%s gives %q, not %q", query, s.SQL(query), want)
		}
	}
}

// Set changes a setting, and returns once new connections have it.
func (s *Server) Set(name, value string) {
	s.t.Helper()
	s.SQL(fmt.Sprintf("ALTER SYSTEM SET %s = '%s'", name, value))
	s.SQL("SELECT pg_reload_conf()")
	s.Await("SHOW "+name, value)
}

// SQL runs statements, and returns the rows of the last statement as lines of text.
func (s *Server) SQL(statements string) string {
	s.t.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, s.URL()+"&search_path=driftlands")
	s.check(err)
	defer conn.Close(ctx)
	results, err := conn.PgConn().Exec(ctx, statements).ReadAll()
	s.check(err)
	var lines []string
	for _, row := range results[len(results)-1].Rows {
		lines = append(lines, strings.Trim(fmt.Sprintf("%s", row), "[]"))
	}
	return strings.Join(lines, "\n")
}
