package host

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/admin"
	"driftlands/internal/base/disk"
	"driftlands/internal/base/disk/disktest"
	"driftlands/internal/client"
	"driftlands/internal/game"
	"driftlands/internal/persist"
	"driftlands/internal/protocol"
	"driftlands/internal/store/access"
)

// The seed picks the disk operation at which the disk hangs for good.
func TestSeededADiskThatNeverAnswersStallsNothingAndEndsInAVerdict(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			withHarness(t, func(r *harness) { r.playOnAFrozenDisk(1 + rand.New(rand.NewPCG(seed, 2)).Int64N(100)) })
		})
	}
}

func (r *harness) playOnAFrozenDisk(frozenFrom int64) {
	eve, _ := r.join("Eve")
	go func() { _ = eve.Until(r.t.Context(), func() bool { return false }) }()
	var operations atomic.Int64
	end := make(chan struct{})
	defer close(end)
	r.disk.Intercept(func(disktest.Op) error {
		if operations.Add(1) < frozenFrom {
			return nil
		}
		<-end
		return errCrashed
	})

	// Each change renames Ada, and her new name holds the number of the change.
	var ada *client.Client
	var drains []int64
	for last := false; !last; time.Sleep(time.Second) {
		last = operations.Load() >= frozenFrom
		ada = r.rename("Ada", fmt.Sprint("change ", len(drains)))
		drains = append(drains, ada.Drain)
	}
	synctest.Wait()
	began, drain := time.Now(), r.latest.Load().drain
	r.readFor(ada, 12*time.Second)
	synctest.Wait()
	want(r.t, "drains", r.latest.Load().drain-drain, int64(time.Since(began)/tickPeriod))
	want(r.t, "players are told", ada.SaveFailing, true)
	want(r.t, "the operator is told", r.Status().SaveHealthy, false)
	_, after, _ := strings.Cut(r.saved(), `"change `)
	onDisk, err := strconv.Atoi(strings.SplitN(after, `"`, 2)[0])
	for change, drain := range drains {
		if drain <= ada.Durable && (err != nil || change > onDisk) {
			r.t.Errorf("change %d was called durable, and is not on disk", change)
		}
	}

	service := &admin.Service{
		World:       r.Host,
		Server:      served{host: r.Host},
		Access:      r.world.Access,
		URL:         gameURL,
		Log:         zerolog.Nop(),
		DiskTimeout: time.Second,
	}
	_, err = admin.Ban.Run(r.t.Context(), service, admin.TheOperator, admin.BanRequest{Player: "Eve", KeepInvite: true})
	want(r.t, "the ban is reported as unsaved", errors.Is(err, access.ErrNotSaved), true)
	_, err = client.Join(r.dial(), helloFor("Eve"))
	want[error](r.t, "the ban is in force", err, protocol.Banned)
	r.join("Newcomer")

	began = time.Now()
	err = r.stop()
	want(r.t, "the verdict", strings.Contains(fmt.Sprint(err), "not saved within 8s"), true)
	want(r.t, "in time", time.Since(began) <= 8*time.Second+connectionsTimeout+tickPeriod, true)
	before := operations.Load()
	time.Sleep(time.Minute)
	want(r.t, "operations after the verdict", operations.Load()-before, 0)
	r.disk.Intercept(nil)
	locked, _ := r.disk.IsLocked(r.world.Store.String() + "/lock")
	want(r.t, "the lock is kept", locked, true)
}

// At each disk operation in turn, the world's folder is renamed and an older copy is put in its place.
func TestAFolderThatIsReplacedAtAnyOperationKeepsItsSaveAndNothingIsCalledDurableInVain(t *testing.T) {
	t.Parallel()
	for at, reached := 1, true; reached; at++ {
		d := disktest.New()
		h, err := openHost(d, defaults(), smallContent(), sweepTime, zerolog.Nop())
		check(t, err)
		dir := h.world.Store.String()
		moved, older := dir+".away.tmp", filesIn(t, d, dir)
		replace := sync.OnceFunc(func() {
			d.Intercept(nil)
			check(t, d.Rename(dir, moved))
			check(t, d.Mkdir(dir))
			for name, text := range older {
				check(t, disk.WriteAndSync(d, path.Join(dir, name), text, 0o644))
			}
		})
		operations := 0
		d.Intercept(func(disktest.Op) error {
			operations++
			if operations == at {
				replace()
			}
			return nil
		})
		durable, banned := 0, false
		for change := 1; change <= 3; change++ {
			join := game.Join{Player: sweepPlayer, Name: fmt.Sprint("change ", change)}
			h.queue.Push("c", game.Input{Connection: "c", Action: join})
			h.tick(sweepTime)
			_ = h.flusher.Flush()
			if h.flusher.Durable().Drain == h.latest.Load().drain {
				durable = change
			}
			if change == 2 {
				h.world.Access.Restrict(sweepPlayer, "", func(r *access.Restrictions) { r.Ban(0, "") })
				banned = h.world.Access.Save(t.Context()) == nil
			}
		}
		reached = operations >= at
		replace()

		ours, theirs := filesIn(t, d, moved), filesIn(t, d, dir)
		for _, name := range []string{"save.json", "access.json"} {
			want(t, fmt.Sprint(name, " of the copy, replaced at ", at), string(theirs[name]), string(older[name]))
		}
		_, kept, _ := strings.Cut(string(ours["save.json"]), `"change `)
		changeLost := durable > 0 && kept < fmt.Sprint(durable)
		banLost := banned && !strings.Contains(string(ours["access.json"]), `"banned"`)
		if changeLost || banLost {
			t.Fatalf("replaced at %d: change %d or the ban was called durable, and is not in the server's own folder",
				at, durable)
		}
		_, err = h.world.Store.Check()
		want(t, "the server knows", errors.Is(err, persist.ErrLost), true)
	}
}

func filesIn(t *testing.T, d *disktest.Disk, dir string) map[string][]byte {
	entries, err := d.List(dir)
	check(t, err)
	files := map[string][]byte{}
	for _, e := range entries {
		files[e.Name], err = d.ReadFile(path.Join(dir, e.Name), persist.MaxBytes)
		check(t, err)
	}
	return files
}
