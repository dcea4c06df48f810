// Package pgtest runs a real PostgreSQL for one test, on loopback.
package pgtest

import (
	"context"
	"fmt"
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

// Password is that of the one user.
const Password = "a-password-to-keep-secret"

// nobody runs the server for root, whom PostgreSQL refuses.
const nobody = 65534

// A Server has default settings, so it really syncs.
type Server struct {
	Address string

	t        testing.TB
	bin, dir string
	process  *exec.Cmd
}

// Start returns a new server that ends with the test.
func Start(t testing.TB) *Server {
	s := newServer(t)
	s.writeFile("password", []byte(Password))
	s.run("initdb", "-D", "data", "-U", "driftlands", "--pwfile", "password", "-A", "scram-sha-256",
		"-E", "UTF8", "--no-locale", "--no-sync")
	s.Restart()
	return s
}

// newServer returns a server with a free address and an empty folder.
func newServer(t testing.TB) *Server {
	s := &Server{t: t, bin: findPrograms(t)}
	var err error
	s.dir, err = os.MkdirTemp("", "pgtest") // the test's own folder would be closed to nobody
	s.check(err)
	t.Cleanup(func() {
		s.Crash()
		_ = os.RemoveAll(s.dir)
	})
	s.handOver(s.dir)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	s.check(err)
	s.Address = free.Addr().String()
	s.check(free.Close())
	return s
}

// handOver gives a file to the user who runs the server.
func (s *Server) handOver(path string) {
	if os.Geteuid() == 0 {
		s.check(os.Chown(path, nobody, nobody))
	}
}

func (s *Server) writeFile(name string, data []byte) (path string) {
	path = filepath.Join(s.dir, name)
	s.check(os.WriteFile(path, data, 0o600))
	s.handOver(path)
	return path
}

func (s *Server) run(program string, args ...string) {
	if out, err := s.command(program, args...).CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

func findPrograms(t testing.TB) string {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	if len(found) == 0 && os.Getenv("CI") == "true" {
		t.Fatal("needs PostgreSQL's initdb")
	} else if len(found) == 0 {
		t.Skip("needs PostgreSQL's initdb")
	}
	initdb, err := filepath.EvalSymlinks(found[len(found)-1]) // the other programs are beside the real one
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Dir(initdb)
}

func (s *Server) check(err error) {
	if s.t.Helper(); err != nil {
		s.t.Fatal(err)
	}
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	words := append([]string{filepath.Join(s.bin, program)}, args...)
	if id := strconv.Itoa(nobody); os.Geteuid() == 0 {
		words = append([]string{"setpriv", "--reuid", id, "--regid", id, "--clear-groups", "--pdeathsig", "QUIT"}, words...)
	}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = s.dir
	return cmd
}

// Restart follows a Crash, and returns once the server answers.
func (s *Server) Restart() { s.RestartUntil("") }

// RestartUntil is Restart that is also content with a refusal that has the given text, unless that is "".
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

// Crash is what pg_ctl calls an immediate stop.
func (s *Server) Crash() {
	if s.process != nil {
		_ = s.process.Process.Signal(syscall.SIGQUIT)
		_ = s.process.Wait()
		s.process = nil
	}
}

// Pid is that of the parent of the server's processes.
func (s *Server) Pid() int { return s.process.Process.Pid }

// URL has the password in it.
func (s *Server) URL() string { return URL(s.Address) }

// URL is for the test servers at some addresses, which a client tries in turn.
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

// SQL runs statements, and returns the last one's rows as lines of text.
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
