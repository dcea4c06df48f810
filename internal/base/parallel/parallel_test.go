package parallel

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestForDoesEachJobOnceAndPassesOnAPanicAfterTheOthersHaveEnded(t *testing.T) {
	calls := make([]int, 3*batchSize+1)
	err := Catch(func() {
		For(len(calls), func(i int) {
			calls[i]++
			if i == len(calls)-1 {
				panic("in the last job")
			}
		})
	})
	if !strings.Contains(fmt.Sprint(err), "in the last job") || slices.Min(calls) != 1 || slices.Max(calls) != 1 {
		t.Errorf("each job ran %d to %d times: %v", slices.Min(calls), slices.Max(calls), err)
	}
}
