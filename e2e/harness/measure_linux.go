package harness

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/sys/unix"

	"driftlands/internal/client"
	"driftlands/internal/protocol"
)

// NumberAfter returns the number after a label at the start of a line.
func NumberAfter(t testing.TB, text, label string) float64 {
	t.Helper()
	match := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(label) + `:?\s+(\S+)`).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("there is no %s", label)
	}
	value, err := strconv.ParseFloat(match[1], 64)
	Check(t, err)
	return value
}

func (d *Daemon) Proc(file, label string) float64 {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", d.Cmd.Process.Pid, file))
	Check(d.T, err)
	return NumberAfter(d.T, string(text), label)
}

func (d *Daemon) ResidentMB() float64 { return d.Proc("status", "VmRSS") * 1024 / 1e6 }
func (d *Daemon) PeakMB() float64     { return d.Proc("status", "VmHWM") * 1024 / 1e6 }

// WakeUps counts how often any of the daemon's threads has gone to sleep.
func (d *Daemon) WakeUps() (count float64) {
	threads, err := os.ReadDir(fmt.Sprintf("/proc/%d/task", d.Cmd.Process.Pid))
	Check(d.T, err)
	for _, thread := range threads {
		count += d.Proc("task/"+thread.Name()+"/status", "voluntary_ctxt_switches")
	}
	return count
}

// CPUTime returns the CPU time of all the daemon's threads, to the nanosecond.
func (d *Daemon) CPUTime() time.Duration {
	var t unix.Timespec
	Check(d.T, unix.ClockGettime(int32(^d.Cmd.Process.Pid<<3|2), &t)) // the id that clock_getcpuclockid makes
	return time.Duration(t.Nano())
}

// MeasureCPU waits for measureTime, and returns the server's CPU use in that time as a percentage of one core.
func (d *Daemon) MeasureCPU() float64 {
	began, before := time.Now(), d.CPUTime()
	time.Sleep(MeasureTime())
	return 100 * float64(d.CPUTime()-before) / float64(time.Since(began))
}

// MeasureTime returns how long to measure. It replaces b.Loop, which would keep running after the bots have left.
func MeasureTime() time.Duration {
	if testing.Short() {
		return 200 * time.Millisecond
	}
	return BenchTime()
}

// StartTimed starts any server, and returns how long it took to accept a connection.
func StartTimed(t testing.TB, cmd *exec.Cmd, address string) (*Daemon, time.Duration) {
	d, began := &Daemon{T: t, Cmd: cmd, Address: address}, time.Now()
	Check(t, cmd.Start())
	t.Cleanup(d.Kill)
	for time.Since(began) < time.Minute {
		if conn, err := net.Dial("tcp", address); err == nil {
			defer conn.Close()
			return d, time.Since(began)
		}
		time.Sleep(time.Millisecond)
	}
	t.Fatalf("%s does not listen", cmd)
	return nil, 0
}

func InMs(d time.Duration) float64 { return d.Seconds() * 1000 }

type Samples struct {
	mu  sync.Mutex
	All []time.Duration
}

func (s *Samples) Add(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.All = append(s.All, d)
}

// PercentileMs returns a percentile in milliseconds, or 0 if there are no samples.
func (s *Samples) PercentileMs(percent int) float64 {
	slices.Sort(s.All)
	if len(s.All) == 0 {
		return 0
	}
	return InMs(s.All[min(len(s.All)*percent/100, len(s.All)-1)])
}

const SettleTime = 1500 * time.Millisecond

// Settle waits for a server to reach a steady state after its start or a wave of joins.
// With -short it does not wait, so the measurements are not meaningful.
func Settle() {
	if !testing.Short() {
		time.Sleep(SettleTime)
	}
}

// smallMachineMB is the memory that a server must stay within, whatever it is given or asked.
const smallMachineMB = 256

func (d *Daemon) WantWithinASmallMachine() {
	d.T.Helper()
	peak := d.PeakMB()
	d.T.Logf("the server peaked at %.0f MB", peak)
	if peak > smallMachineMB {
		d.T.Fail()
	}
}

// A countingConn counts the bytes that it reads.
type countingConn struct {
	net.Conn
	bytes *int
}

func (c countingConn) Read(buffer []byte) (int, error) {
	n, err := c.Conn.Read(buffer)
	*c.bytes += n
	return n, err
}

// JoinCounting also returns the count of the bytes that the player has read from the wire.
func (d *Daemon) JoinCounting(offersCompression bool, userAgent string) (Player, *int) {
	bytes := new(int)
	dialer := websocket.Dialer{EnableCompression: offersCompression, NetDial: func(network, address string) (net.Conn, error) {
		conn, err := net.Dial(network, address)
		return countingConn{conn, bytes}, err
	}}
	ws, _, err := dialer.Dial("ws://"+d.Address+"/ws", http.Header{"User-Agent": {userAgent}})
	Check(d.T, err)
	c, err := client.Join(ws, protocol.Hello{Token: TokenOf(BuilderName(0))})
	Check(d.T, err)
	d.T.Cleanup(func() { _ = c.Close() })
	return Player{c, d.T}, bytes
}
