package bench

import (
	"testing"
)

func reportAll(b *testing.B, figures map[string]float64) {
	b.ReportMetric(0, "ns/op") // hide ns/op, which would only show the pace of the load
	for unit, value := range figures {
		b.ReportMetric(value, unit)
	}
}

// sizesToRun keeps only the first size with -short.
func sizesToRun(sizes []int) []int {
	if testing.Short() {
		return sizes[:1]
	}
	return sizes
}
