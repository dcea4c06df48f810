package platform

import (
	"flag"
	"testing"
)

// The tests named TestOnPlatform are run by scripts/platforms, which installs what they need.
var (
	platformsCache = flag.String("platforms", "", "the folder in which scripts/platforms keeps what it has built")
	cuts           = flag.Int("cuts", 10, "how many times to cut the power")
)

func skipUnlessOnPlatforms(t *testing.T) {
	if *platformsCache == "" {
		t.Skip("scripts/platforms runs this")
	}
}
