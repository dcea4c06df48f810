// Package cli tests the real binary as its users run it.
package cli

import (
	"testing"

	. "driftlands/e2e/harness"
)

func TestMain(m *testing.M) { Main(m) }
