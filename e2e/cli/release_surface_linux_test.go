package cli

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	. "driftlands/e2e/harness"
)

// The command lines and requests here are part of the recorded facts. Add new ones, and leave the old ones as they are.
func TestAReleasesSurfaceIsStillThere(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		t.Run("general", func(t *testing.T) {
			t.Parallel()
			s := surface{r.install(t, "folder"), facts{}}
			s.help("")
			s.help("man") // a hidden command
			s.settings()
			s.newWorld()
			s.found.checkOrRecord(t, r.path("surface.txt"))
		})
		for _, store := range []string{"folder", "database"} {
			t.Run(store, func(t *testing.T) {
				t.Parallel()
				s := surface{r.installWorld(t, store), facts{}}
				s.runningWorld()
				s.stoppedWorld()
				s.found.checkOrRecord(t, r.path(store, "surface.txt"))
			})
		}
	})
}

// A surface collects what programs can rely on: names, types, statuses and exit codes.
type surface struct {
	installation
	found facts
}

// observe runs commands, and adds their exit codes and the types in their JSON output. The state labels the facts.
func (s surface) observe(state string, lines ...string) {
	for _, line := range lines {
		s.observeAs(state+": "+line, line)
	}
}

func (s surface) observeAs(label, line string) {
	var stdout, stderr strings.Builder
	cmd := s.command(line)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	Check(s.t, cmd.Start())
	watchdog := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }) // for a serve that should have refused
	defer watchdog.Stop()
	if err := cmd.Wait(); err != nil {
		s.t.Logf("%s: %v: %s", label, err, &stderr)
	}
	s.found.add("%s exits %d", label, cmd.ProcessState.ExitCode())
	s.addJSON(label, stdout.String())
}

// unstableKeys matches keys that depend on chance or the hour: what a bot did, and when an absent land arrives.
var unstableKeys = regexp.MustCompile(`bots --json \$\.(commands|refusals|drops)\.|\$\.tide\[\]\.arrivesT`)

func (s surface) addJSON(label, text string) {
	if !json.Valid([]byte(text)) {
		return
	}
	types := facts{}
	types.addTypes(label+" $", decodeExactly[any](s.t, text))
	for fact := range types {
		if !unstableKeys.MatchString(fact) {
			s.found[fact] = true
		}
	}
}

var (
	helpCommands = regexp.MustCompile(`(?m)^  ([a-z][\w-]*) +[A-Z]`)
	helpFlag     = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)( \S+)?  `)
)

// help adds a command, its flags and all its subcommands.
func (s surface) help(name string) {
	text := s.run("%s --help", name)
	label := strings.TrimSpace("driftlandsd " + name)
	s.found.add("%s is a command", label)
	for _, match := range helpFlag.FindAllStringSubmatch(text, -1) {
		shorthand, flag, value := match[1], match[2], match[3]
		if value != "" {
			value = " VALUE"
		}
		s.found.add("%s takes %s%s", label, flag, value)
		if shorthand != "" {
			s.found.add("%s takes %s for %s", label, shorthand, flag)
		}
	}
	_, usage, _ := strings.Cut(text, "\nUsage:\n")
	for _, match := range helpCommands.FindAllStringSubmatch(usage, -1) {
		s.help(strings.TrimSpace(name + " " + match[1]))
	}
}

// everyHostSetting has a value other than the default for each key of host.json. Only config show reads it.
const everyHostSetting = `{
	"dataDir": "data", "store": "postgres://db.invalid/game", "standby": true, "world": "winter", "pack": ["orchard"],
	"listen": "127.0.0.1:9000", "invite": "the-standing-one", "maxPlayers": 8, "stopTimeout": "5s",
	"logFormat": "json", "logLevel": "warn", "publicUrl": "https://example.org/game/", "basePath": "/game",
	"tlsCert": "cert.pem", "tlsKey": "key.pem", "trustedProxies": ["192.0.2.0/24"],
	"adminListen": "127.0.0.1:9001", "adminToken": "the-token-of-the-operator",
	"webhook": "https://hook.invalid/events", "webhookFormat": "slack",
	"https": true, "openRouter": true, "acmeAgree": true, "acmeEmail": "host@example.org",
	"acmeDirectory": "https://authority.invalid/directory", "backupTo": "s3://bucket/worlds"
}`

// settings adds the defaults, and the effect of each host setting as a key in the file, a flag and a variable.
func (s surface) settings() {
	show := func(label string, args, env []string) {
		cmd := Command(append([]string{"config", "show", "--json"}, args...)...)
		cmd.Dir = s.workDir
		cmd.Env = append(append(cmd.Env, "XDG_DATA_HOME="+s.workDir), env...)
		text := strings.ReplaceAll(Output(s.t, cmd), s.workDir+"/", "")
		s.found.addValues(label, decodeExactly[any](s.t, text))
	}
	show("default settings", []string{"--data-dir", "empty"}, nil)

	Check(s.t, os.Mkdir(filepath.Join(s.workDir, "every"), 0o755))
	Check(s.t, os.WriteFile(filepath.Join(s.workDir, "every", "host.json"), []byte(everyHostSetting), 0o644))
	show("settings from a file", nil, []string{"DRIFTLANDS_CONFIG_DIR=every"})

	var args, env []string
	for key, value := range decodeExactly[map[string]any](s.t, everyHostSetting) {
		if list, ok := value.([]any); ok {
			value = list[0]
		}
		words := regexp.MustCompile(`[A-Z]`).ReplaceAllString(key, "-$0")
		args = append(args, fmt.Sprintf("--%s=%v", strings.ToLower(words), value))
		env = append(env, fmt.Sprintf("DRIFTLANDS_%s=%v", strings.ToUpper(strings.ReplaceAll(words, "-", "_")), value))
	}
	show("settings from flags", args, nil)
	show("settings from variables", nil, env)
}

// newWorld covers what does not depend on the store, and what only a folder has.
func (s surface) newWorld() {
	s.observe("no world",
		"version --json", "config show --json", "config check --json", "config init fresh", "man .",
		"world list --json", "world inspect --json", "no-such-command", "world no-such-command", "status --no-such-flag",
		"config check --max-players 0", "world create --seed 7 --json", "world create --if-missing --json",
		"pack new caves --json")

	d := s.serve("--base-path /game")
	s.addJSON("admin.json", ReadFile(s.t, filepath.Join(WorldDir(s.t, s.dataDir), "admin.json")))
	s.gamePort(d)
	s.observeAs("running: healthcheck --json", "healthcheck --json --listen "+d.Address)
	s.observeAs("running: bots --json", "bots --json --count 1 --for 1s --url "+d.Link)
	d.Stop()

	saves, err := filepath.Glob(filepath.Join(WorldDir(s.t, s.dataDir), "save*.json"))
	Check(s.t, err)
	for _, path := range saves {
		Check(s.t, os.WriteFile(path, []byte("{"), 0o644))
	}
	s.observe("damaged", "serve", "world inspect --json", "world verify --json", "world list --json")
}

func (s surface) gamePort(d *Daemon) {
	for _, base := range []string{"", "/game"} {
		for _, path := range []string{"/", "/healthz", "/readyz", "/ws", "/sdk/driftlands.js", "/no-such-page"} {
			response, err := http.Get("http://" + d.Address + base + path)
			Check(s.t, err)
			Check(s.t, response.Body.Close())
			label := "game port: GET " + base + path
			s.found.add("%s answers %d", label, response.StatusCode)
			for _, name := range []string{"Content-Type", "Access-Control-Allow-Origin"} {
				if value := response.Header.Get(name); value != "" && response.StatusCode == http.StatusOK {
					s.found.add("%s has %s: %s", label, name, value)
				}
			}
		}
	}
}

func (s surface) runningWorld() {
	// Without its pack, the world loads with findings, which the metrics and the reports then show.
	Check(s.t, os.RemoveAll(filepath.Join(s.dataDir, "packs")))
	// A zip file that is ignored gives the status a problem.
	Check(s.t, os.Mkdir(filepath.Join(s.dataDir, "packs"), 0o755))
	Check(s.t, os.WriteFile(filepath.Join(s.dataDir, "packs", "empty.zip"), nil, 0o644))
	const token = "the-token-of-the-operator"
	address := FreeAddress(s.t).String()
	Check(s.t, os.Mkdir(filepath.Join(s.workDir, "place"), 0o755))
	d := s.serve("--admin-listen", address, "--admin-token", token, "--backup-to place")
	d.Join("Ada")
	d.Join("Cy")
	d.Join("Di")

	s.observe("running",
		"status --json", "players --json", "give Ada wood 1 --json", "say hello --json", "save --json",
		"kick Cy --json", "ban Cy --json", "unban Cy --json", "kick Eve --json", "give Ada no-such-item 1 --json",
		"invite create --uses 2 --expires 2d --json", "invite create --player Cy --json", "invite list --json",
		"invite revoke 2 --ban-players --json", "stop --in 1h --json", "stop --when-empty --json", "stop --cancel --json",
		"snapshot create --name live --json", "world inspect --json", "snapshot restore base --yes --json", "serve")
	s.observe("running",
		"reload --json", "status --check --json", "activity --json", "undo --player Ada --since 3650d --dry-run --json",
		"invite create --all-players --json", "cohost add Noor --json", "cohost list --json", "cohost remove Noor --json",
		"backup create --json", "backup keep --json", "backup list --json", "backup verify --json")
	d.Join("Ada") // the restore and the reload have disconnected everyone
	d.Join("Di")

	for _, request := range []struct{ method, path, body string }{
		{"GET", "/status", ""},
		{"GET", "/players", ""},
		{"POST", "/give", `{"player":"Ada","itemId":"wood","count":1}`},
		{"POST", "/say", `{"text":"hello"}`},
		{"POST", "/save", ""},
		{"POST", "/kick", `{"player":"Di"}`},
		{"POST", "/kick", `{"player":"Eve"}`},
		{"POST", "/kick", `{"player":"Nobody"}`},
		{"POST", "/ban", `{"player":"Di"}`},
		{"POST", "/unban", `{"player":"Di"}`},
		{"POST", "/invites", `{"uses":2,"expiresInSecs":3600}`},
		{"POST", "/invites", `{"player":"Di","replace":true}`},
		{"GET", "/invites", ""},
		{"POST", "/invites/revoke", `{"code":"3","banPlayers":true}`},
		{"POST", "/stop", `{"inSecs":3600}`},
		{"POST", "/stop", `{"whenEmpty":true}`},
		{"POST", "/stop", `{"cancel":true}`},
		{"GET", "/debug/pprof/", ""},
		{"GET", "/tide", ""},
		{"POST", "/invites/all-players", `{"expiresInSecs":3600}`},
		{"GET", "/activity?player=Ada", ""},
		{"GET", "/activity/map", ""},
		{"POST", "/undo/preview", `{"player":"Ada","sinceT":1}`},
		{"POST", "/undo", `{"player":"Ada","sinceT":1}`},
		{"POST", "/cohosts", `{"name":"Noor"}`},
		{"GET", "/cohosts", ""},
		{"POST", "/cohosts/remove", `{"name":"Noor"}`},
		{"POST", "/snapshots", `{"name":"by-the-api"}`},
		{"GET", "/snapshots", ""},
		{"GET", "/snapshots/view?id=2", ""},
		{"POST", "/snapshots/restore", `{"id":2}`},
		{"POST", "/backups/begin", `{}`},
		{"POST", "/reload", ""},
	} {
		label := strings.TrimSpace(fmt.Sprintf("admin: %s %s %s", request.method, request.path, request.body))
		status, text := Fetch(s.t, request.method, "http://"+address+request.path, token, request.body)
		s.found.add("%s answers %d", label, status)
		s.addJSON(label, text)
	}
	status, text := Fetch(s.t, "GET", "http://"+address+"/status", "", "")
	s.found.add("admin: GET /status without the token answers %d", status)
	s.addJSON("admin: GET /status without the token", text)

	_, text = Fetch(s.t, "GET", "http://"+address+"/metrics", "", "")
	s.metrics(text)
	s.observe("running", "stop --json")
	Check(s.t, d.Cmd.Wait())
}

// The metrics of Go and the process vary with the toolchain and the kernel, so one of each stands for the rest.
const metricName = `(driftlands_\w+|go_goroutines|process_cpu_seconds_total)`

var (
	metricType   = regexp.MustCompile(`(?m)^# TYPE ` + metricName + ` (\w+)$`)
	metricLabels = regexp.MustCompile(`(?m)^` + metricName + `\{(.*)\} `)
	metricLabel  = regexp.MustCompile(`(\w+)="[^"]*"`)
)

func (s surface) metrics(text string) {
	for _, match := range metricType.FindAllStringSubmatch(text, -1) {
		s.found.add("metric %s is a %s", match[1], match[2])
	}
	for _, match := range metricLabels.FindAllStringSubmatch(text, -1) {
		for _, label := range metricLabel.FindAllStringSubmatch(match[2], -1) {
			s.found.add("metric %s has the label %s", match[1], label[1])
		}
	}
}

func (s surface) stoppedWorld() {
	s.observe("stopped",
		"status --json", "kick Ada --json", "say hello --json", "save --json", "stop --json",
		"players --json", "give Ada wood 1 --json", "ban Ada --json", "unban Ada --json",
		"invite create --json", "invite list --json", "invite revoke 1 --json", "tide --json",
		"world list --json", "world inspect --json", "world verify --json", "world map -o map.png --json",
		"world copy --to copy --json", "world migrate --dry-run --json", "world inspect --world no-such-world",
		"snapshot create --name last --json", "snapshot list --json", "snapshot diff base --json",
		"snapshot export base -o base.json --json", "snapshot pin last --json", "snapshot unpin last --json",
		"snapshot verify --json", "snapshot delete last --json", "snapshot delete last --yes --json",
		"snapshot restore base --yes --json", "snapshot diff no-such-snapshot", "world reset-clock --yes --json",
		"activity --json", "undo --player Ada --since 3650d --yes --json", "backup create --to place --json",
		"backup restore --from place --replace --keep-settings --yes --json", "world rename Holmen --json")

	rules := filepath.Join(s.dataDir, "config", "content", "rules.json")
	raised := regexp.MustCompile(`"configVersion": \d+`).ReplaceAllString(ReadFile(s.t, rules), `"configVersion": 1000`)
	Check(s.t, os.WriteFile(rules, []byte(raised), 0o644))
	s.observe("newer content", "serve", "tide --json", "world migrate --yes --json", "world create --name second --json",
		"world delete second --yes --json")
}
