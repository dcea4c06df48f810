package drain

import (
	"slices"
	"testing"
	"testing/synctest"
)

func TestASenderPastItsShareWaitsAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := New[string, int](2)
		go func() {
			for n := range 5 {
				q.Push("loud", n)
			}
		}()
		synctest.Wait()
		q.Push("quiet", 100)
		for _, want := range [][]int{{0, 1, 100}, {2, 3}, {4}, {}} {
			if got := q.Drain(); !slices.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
			synctest.Wait()
		}
	})
}

func TestClosingFreesWaitersAndKeepsWhatWasQueued(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := New[string, int](1)
		q.Push("a", 1)
		taken := make(chan bool)
		go func() { taken <- q.Push("a", 2) }()
		synctest.Wait()
		q.Close()
		if <-taken || q.Push("b", 3) {
			t.Error("a closed queue took an item")
		}
		if got := q.Drain(); !slices.Equal(got, []int{1}) {
			t.Errorf("got %v", got)
		}
	})
}
