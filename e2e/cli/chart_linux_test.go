package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"driftlands/internal/store/postgres/pgtest"

	. "driftlands/e2e/harness"
)

// A manifest has the fields that the tests read from the chart's Kubernetes objects, of any kind.
type manifest struct {
	Kind     string
	Metadata struct{ Name string }
	Spec     struct {
		Template struct {
			Metadata struct{ Labels, Annotations map[string]string }
			Spec     struct {
				GraceSecs  int         `yaml:"terminationGracePeriodSeconds"`
				Init       []container `yaml:"initContainers"`
				Containers []container
				Volumes    []volume
			}
		}
		Selector struct {
			MatchLabels map[string]string `yaml:"matchLabels"`
		}
		JobLabel     string                  `yaml:"jobLabel"`
		TargetLabels []string                `yaml:"podTargetLabels"`
		Endpoints    []struct{ Port string } `yaml:"podMetricsEndpoints"`
		Rules        []struct {
			HTTP struct {
				Paths []struct {
					Path    string
					Backend struct{ Service struct{ Name string } }
				}
			}
		}
	}
}

type container struct {
	Args []string
	Env  []struct {
		Name, Value string
		From        struct {
			Secret struct {
				Name, Key string
				Optional  bool
			} `yaml:"secretKeyRef"`
		} `yaml:"valueFrom"`
	}
	Mounts    []volume `yaml:"volumeMounts"`
	Ports     []containerPort
	Startup   probe `yaml:"startupProbe"`
	Readiness probe `yaml:"readinessProbe"`
	Liveness  probe `yaml:"livenessProbe"`
}

type volume struct {
	Name string
	Path string `yaml:"mountPath"`
}

type containerPort struct {
	Name   string
	Number string `yaml:"containerPort"`
}

type probe struct {
	Get struct{ Path string } `yaml:"httpGet"`
}

func helm(t *testing.T, verb string, args ...string) ([]byte, error) {
	return exec.Command(
		RequireProgram(t, "helm"),
		append([]string{verb, "../deploy/chart", "-f", "testdata/chart-values.yaml"}, args...)...).CombinedOutput()
}

func renderChart(t *testing.T, databaseURL string, flags ...string) map[string]manifest {
	flags = append(flags, "--set-literal=database.url="+databaseURL)
	linted, err := helm(t, "lint", append(flags, "--strict")...)
	text, renderErr := helm(t, "template", flags...)
	if err != nil || renderErr != nil {
		t.Fatalf("%s%s", linted, text)
	}
	all := map[string]manifest{}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var m manifest
		if err := decoder.Decode(&m); errors.Is(err, io.EOF) {
			return all
		} else {
			Check(t, err)
		}
		all[m.Kind+" "+m.Metadata.Name] = m
	}
}

var chartSecrets = map[string]string{
	"database/password": pgtest.Password,
	"winter/invite":     "WINTER-INVITE",
	"winter/adminToken": "the-admin-token-of-winter",
}

// A pod stands in for the kubelet. It moves the mounts into a folder, and the ports to loopback.
type pod struct{ root, game, admin string }

func (p pod) command(c container, args ...string) *exec.Cmd {
	cmd := exec.Command(Binary, args...)
	places := map[string]string{
		"/data":   p.root + "/data",
		"/config": p.root + "/config",
		":7780":   p.game,
		":7781":   p.admin,
	}
	for _, v := range c.Env {
		cmd.Env = append(cmd.Env,
			v.Name+"="+cmp.Or(places[v.Value], v.Value, chartSecrets[v.From.Secret.Name+"/"+v.From.Secret.Key]))
	}
	return cmd
}

func TestTheChartsWorldsStartAsRenderedAndOutlastFailingSaves(t *testing.T) {
	t.Parallel()
	db := pgtest.Start(t)
	all := renderChart(t, strings.Replace(db.URL(), ":"+pgtest.Password, "", 1))
	paths := all["Ingress release-name"].Spec.Rules[0].HTTP.Paths
	if len(all) != 6 || len(paths) != 2 || all["PersistentVolumeClaim release-name-2027"].Kind == "" {
		t.Fatalf("%+v", all)
	}
	for _, route := range paths {
		spec := all["Deployment "+route.Backend.Service.Name].Spec.Template.Spec
		p := pod{t.TempDir(), FreeAddress(t).String(), FreeAddress(t).String()}
		server := spec.Containers[0]
		WriteConfig(t, p.root, "..data/tide.json", `{"cycleSecs": 3600}`) // the layout of a mounted ConfigMap
		Check(t, os.Symlink("..data/tide.json", p.root+"/config/tide.json"))
		for range 2 {
			Output(t, p.command(spec.Init[0], spec.Init[0].Args...))
		}
		cmd := p.command(server, server.Args...)
		podLog := LogTo(t, cmd)
		cmd.Stdout = cmd.Stderr
		d, _ := StartTimed(t, cmd, p.game)
		if code, page := Fetch(t, http.MethodGet, "http://"+p.game+route.Path, "", ""); code != http.StatusOK ||
			!strings.Contains(page, "<canvas") {
			t.Errorf("%s answers %d", route.Path, code)
		}
		links := Output(t, p.command(server, "invite", "list"))
		_, invite, _ := strings.Cut(links, "https://play.example.org"+route.Path+"/#invite=")
		d.Address, d.Invite = p.game+route.Path, strings.TrimSpace(invite)
		d.Join("Ada").UntilDurable()
		podLog.Await("Send this link")
		if strings.Contains(podLog.String(), d.Invite) {
			t.Error("the pod's log has the invite")
		}

		saves, _ := filepath.Glob(p.root + "/data/worlds/*/save.json")
		if route.Path == "/2027" {
			if save, _ := os.ReadFile(saves[0]); !bytes.Contains(save, []byte(`"cycleSecs":3600`)) {
				t.Errorf("the ConfigMap was not used:\n%s", save)
			}
			d.Stop()
			continue
		}
		if _, err := os.Stat(p.root + "/data"); err == nil || d.Invite != chartSecrets["winter/invite"] {
			t.Errorf("something is on the local disk, or the Secret was not used: %s", links)
		}
		db.Crash()
		d.AwaitReadyz(http.StatusServiceUnavailable)
		for _, probe := range []probe{server.Startup, server.Readiness, server.Liveness} {
			if code, _ := Fetch(t, http.MethodGet, "http://"+p.game+probe.Get.Path, "", ""); code != http.StatusOK {
				t.Errorf("%s answers %d while saves fail", probe.Get.Path, code)
			}
		}
		var shown struct{ Host struct{ StopTimeout string } }
		Check(t, json.Unmarshal([]byte(Output(t, p.command(server, "config", "show", "--json"))), &shown))
		timeout, err := time.ParseDuration(shown.Host.StopTimeout)
		status := Output(t, p.command(server, "status"))
		if err != nil || timeout.Seconds() >= float64(spec.GraceSecs) || !strings.Contains(status, "FAILING") ||
			!strings.Contains(status, "1 of 8") {
			t.Error(timeout, spec.GraceSecs, status)
		}
	}
}

func TestTheChartTakesBackupsFromAWorldsSecretAndGivesThemATemporaryFolder(t *testing.T) {
	t.Parallel()
	spec := renderChart(t, "postgres://db")["Deployment release-name-winter"].Spec.Template.Spec
	server := spec.Containers[0]
	optionalKeys := map[string]string{}
	for _, v := range server.Env {
		if secret := v.From.Secret; secret.Name == "winter" && secret.Optional {
			optionalKeys[v.Name] = secret.Key
		}
	}
	for variable, key := range map[string]string{
		"DRIFTLANDS_BACKUP_TO":  "backupTo",
		"AWS_ENDPOINT_URL":      "awsEndpointUrl",
		"AWS_REGION":            "awsRegion",
		"AWS_ACCESS_KEY_ID":     "awsAccessKeyId",
		"AWS_SECRET_ACCESS_KEY": "awsSecretAccessKey",
	} {
		if optionalKeys[variable] != key {
			t.Errorf("%s comes from %q, want the optional key %s", variable, optionalKeys[variable], key)
		}
	}
	if !slices.Contains(server.Mounts, volume{"tmp", "/tmp"}) || !slices.Contains(spec.Volumes, volume{Name: "tmp"}) {
		t.Errorf("the mounts are %v, and the volumes %v", server.Mounts, spec.Volumes)
	}
}

func TestTheChartsPodsCanBeScrapedWithTheLabelsThatTheAlertsNeed(t *testing.T) {
	t.Parallel()
	worlds := []string{"release-name-winter", "release-name-2027"}
	all := renderChart(t, "postgres://db")
	for _, world := range worlds {
		template := all["Deployment "+world].Spec.Template
		labels, annotations := template.Metadata.Labels, template.Metadata.Annotations
		if labels["job"] != "driftlands" || labels["world"] != world {
			t.Errorf("%s has the labels %v", world, labels)
		}
		port := containerPort{"metrics", annotations["prometheus.io/port"]}
		if annotations["prometheus.io/scrape"] != "true" || !slices.Contains(template.Spec.Containers[0].Ports, port) {
			t.Errorf("%s has the annotations %v", world, annotations)
		}
	}

	all = renderChart(t, "postgres://db", "--set=podMonitor.enabled=true")
	monitor := all["PodMonitor release-name"].Spec
	if len(monitor.Selector.MatchLabels) == 0 || len(monitor.Endpoints) != 1 ||
		!slices.Contains(monitor.TargetLabels, "world") {
		t.Fatalf("the PodMonitor is %+v", monitor)
	}
	for _, world := range worlds {
		template := all["Deployment "+world].Spec.Template
		labels := template.Metadata.Labels
		for name, value := range monitor.Selector.MatchLabels {
			if labels[name] != value {
				t.Errorf("the PodMonitor does not select %s, whose %s is %q", world, name, labels[name])
			}
		}
		if labels[monitor.JobLabel] != "driftlands" || labels["world"] != world {
			t.Errorf("%s has the labels %v", world, labels)
		}
		if !slices.Contains(template.Spec.Containers[0].Ports, containerPort{monitor.Endpoints[0].Port, "7781"}) {
			t.Errorf("%s has no port %q", world, monitor.Endpoints[0].Port)
		}
		if template.Metadata.Annotations != nil {
			t.Errorf("%s would be scraped twice", world)
		}
	}
}

func TestTheChartRefusesValuesThatWouldGoWrong(t *testing.T) {
	for value, want := range map[string]string{
		"database.url=postgres://ada:secret@db/worlds":  "take the password out",
		"database.url=postgres://ada:se/cret@db/worlds": "take the password out",
		"database.url=":                             "set database.url",
		"worlds[1].name=winter":                     "two worlds are called winter",
		"worlds[0].name=Winter Isle":                "name",
		"worlds[0].name=" + strings.Repeat("w", 60): "63 characters",
		"metrics=false,podMonitor.enabled=true":     "set metrics to true",
		"databse.url=postgres://db":                 "databse",
	} {
		if out, err := helm(t, "template", "--set", "database.url=postgres://db", "--set", value); err == nil ||
			!strings.Contains(string(out), want) {
			t.Errorf("%s: %v\n%.300s", value, err, out)
		}
	}
}
