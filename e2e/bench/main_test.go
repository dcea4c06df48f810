// Package bench measures the real binary.
package bench

import (
	"testing"

	. "driftlands/e2e/harness"
)

func TestMain(m *testing.M) { Main(m) }
