package daemon

import "math"

// descriptorLimit is no limit, as Windows has none that sockets and files share.
func descriptorLimit() int { return math.MaxInt32 }
