package daemon

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"text/template"

	"github.com/google/go-cmp/cmp"

	"driftlands/internal/report/health"
	"driftlands/internal/report/webhook"
	"driftlands/internal/table"
)

func TestTheMetricsReferenceIsUpToDate(t *testing.T) {
	const path = "../../docs/reference/metrics.md"
	h := serve(t)
	h.daemon.metrics.RecordLoad(0, table.Report{{Kind: table.Edited}}) // a metric without a value is not served

	type metric struct{ Name, Help, Type string }
	var metrics []metric
	declaration := regexp.MustCompile(`# HELP driftlands_(\w+) (.*)\n# TYPE \w+ (\w+)`)
	for _, match := range declaration.FindAllStringSubmatch(h.metrics(), -1) {
		metrics = append(metrics, metric{match[1], match[2], match[3]})
	}
	var page strings.Builder
	check(t, must(template.ParseFiles("testdata/metrics.md.tmpl")).Execute(&page, map[string]any{
		"Checks":  health.Checks,
		"Kinds":   webhook.Kinds,
		"Metrics": metrics,
	}))

	if os.Getenv("UPDATE_SCHEMAS") != "" {
		check(t, os.WriteFile(path, []byte(page.String()), 0o644))
	}
	if diff := cmp.Diff(string(must(os.ReadFile(path))), page.String()); diff != "" {
		t.Errorf("%s differs from the code; if that is right, run this test with UPDATE_SCHEMAS=1\n%s", path, diff)
	}
}
