package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"driftlands/internal/store/access"
)

// The big world's home is a square around tile 0,0. It is built up from the
// north, apart from a strip across the middle, where the builders stand.
const (
	halfSide  = 120
	halfStrip = 10
	Builders  = 10
)

func BuilderName(i int) string { return fmt.Sprint("Builder ", i) }

// Of the plots that a builder can reach, the first are free, and the rest hold the world's oldest structures.
const freePlots, oldPlots = 50, 22

func PlotOf(builder, n int) (x, y int) {
	return 20*builder - 100 + n%9 - 4, []int{1, 2, 3, 4, -1, -2, -3, -4}[n/9]
}

func WriteConfig(t testing.TB, dataDir, name, text string) {
	path := filepath.Join(dataDir, "config", name)
	Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Check(t, os.WriteFile(path, []byte(text), 0o644))
}

// BigWorld returns a data folder whose save the daemon has written itself. One
// structure in 50 is a chest with items in it. With more than 52,000 structures, some overlap.
func BigWorld(t testing.TB, structures int) string {
	dataDir := NewWorld(t)
	var piers []string
	for i := range 8 {
		piers = append(piers, fmt.Sprintf(`{"x":%d,"y":%d,"rotation":0}`, halfSide, 30*i-105))
	}
	rows := slices.Repeat([]string{`"` + strings.Repeat(".", 2*halfSide-1) + `="`}, 2*halfSide)
	WriteConfig(
		t,
		dataDir,
		"content/home.json",
		fmt.Sprintf(`{"x":%d,"y":%[1]d,"piers":[%s],"tiles":[%s]}`,
			-halfSide, strings.Join(piers, ","), strings.Join(rows, ",")),
	)

	tables := map[string][]string{}
	add := func(table, format string, args ...any) {
		tables[table] = append(tables[table], fmt.Sprintf(format, args...))
	}
	for i := range Builders {
		key := access.KeyOf(TokenOf(BuilderName(i)))
		add("players", `%q:{"name":%q,"x":%d,"y":50,"docking":""}`, key, BuilderName(i), (20*i-100)*100+50)
		add("carries", `%q:{"stacks":[{"itemId":"plank","count":99}],"equipment":["",""]}`, key)
	}
	builtBy := access.KeyOf(TokenOf(BuilderName(0)))
	for i := range structures {
		kind, x, y := "wall", i%(2*halfSide-1)-halfSide, i/(2*halfSide-1)%(2*(halfSide-halfStrip))-halfSide
		if y >= -halfStrip {
			y += 2 * halfStrip
		}
		if i < Builders*oldPlots {
			kind = "floor"
			x, y = PlotOf(i%Builders, freePlots+i/Builders)
		} else if i%50 == 0 {
			kind = "chest"
			add("sharedStorage", `"s%d":{"stacks":[{"itemId":"wood","count":99},{"itemId":"stone","count":40}]}`, i+1)
		}
		add("structures", `"%d":{"structureId":%q,"x":%d,"y":%d,"rotation":0,"w":1,"h":1,"builtBy":%q}`,
			i+1, kind, x, y, builtBy)
	}
	raw, err := os.ReadFile(SavePath(t, dataDir))
	Check(t, err)
	text := string(raw)
	for table, rows := range tables {
		text = strings.Replace(text, `"`+table+`": {}`, `"`+table+`": {`+strings.Join(rows, ",")+"}", 1)
	}
	Check(t, os.WriteFile(SavePath(t, dataDir), []byte(text), 0o644))
	Serve(t, dataDir).Stop()
	return dataDir
}
