// Package platform tests the packages and the builds on virtual machines, emulators and routers.
package platform

import (
	"testing"

	. "driftlands/e2e/harness"
)

func TestMain(m *testing.M) { Main(m) }
