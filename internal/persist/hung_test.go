package persist

import (
	"testing"
	"testing/synctest"
	"time"

	"driftlands/internal/disk/disktest"
)

func TestADiskThatNeverAnswersCountsAsFailing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, 0)
		wantFailingAfter := func(wait time.Duration, want bool) {
			t.Helper()
			pass(wait)
			b.drain(false)
			if got := b.Durable().Failing; got != want {
				t.Errorf("failing is %t", got)
			}
		}
		b.run(t)
		wantFailingAfter(time.Minute, false) // nothing is waiting

		thaw := make(chan struct{})
		b.disk.Intercept(func(disktest.Op) error {
			<-thaw
			return nil
		})
		b.drain(true)
		wantFailingAfter(hungAfter, false)
		wantFailingAfter(time.Millisecond, true)
		close(thaw)
		wantFailingAfter(time.Millisecond, false)
	})
}
