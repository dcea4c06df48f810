package main

import (
	"cmp"
	"go/ast"
	"go/types"
	"reflect"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"driftlands/internal/admin"
	"driftlands/internal/cli"
	"driftlands/internal/client/bots"
	"driftlands/internal/config"
	"driftlands/internal/store"
	"driftlands/internal/store/history"
	"driftlands/internal/worlds"
	"driftlands/internal/worlds/recovery"
	"driftlands/internal/worlds/setup"
)

const commandsIntroduction = "A command finds the running server through the world's folder or database. For a server on another\n" +
	"machine, give `--admin-listen` and `--admin-token`. A command that changes a stopped world prints the world's name and\n" +
	"location on stderr: without `--store` or `--data-dir`, that may be another copy than the one that you serve.\n"

const aboutTimes = "A moment, as for `--at`, `--since` and `--until`, is like `10m ago`, `2d3h ago`, `2026-12-25 18:00` or\n" +
	"`yesterday 18:00` in local time, RFC 3339, or any time that a command has printed. `18:00` alone is the last time that\n" +
	"the clock showed it. For `--since` and `--until`, `1h` means `1h ago`. For `--since`, `today`, `yesterday` or a date means\n" +
	"the start of that day. A local time that daylight saving repeats or skips is refused, and so is an unknown `TZ`.\n" +
	"Printed times name their offset from UTC.\n\n" +
	"A length of time, as for `--in` and `--expires`, is like `90s`, `5m` or `2d12h`.\n"

const aboutCrashes = "After a panic that it catches, `serve` saves and exits 1. Any other crash ends with SIGABRT instead of\n" +
	"Go's exit code 2, so that a supervisor does not mistake it for wrong settings.\n"

// printedJSON has what --json prints, unless that is the answer of a route with the command's name.
var printedJSON = map[string]string{
	"status --check":    "{ok, problems: [{check, text, advice}], notices: [{check, text, advice}]}",
	"backup create":     shapeFor[recovery.Written](),
	"backup list":       shapeFor[[]recovery.Listed](),
	"backup verify":     shapeFor[recovery.Verification](),
	"backup restore":    shapeOf(admin.RestoreBackup.Answer),
	"backup keep":       shapeOf(admin.KeepBackups.Answer),
	"world create":      shapeFor[store.Entry](),
	"world list":        shapeFor[[]store.Entry](),
	"world inspect":     shapeFor[inspection](),
	"world verify":      shapeFor[verifiedWorld](),
	"world map":         shapeFor[cli.WrittenFile](),
	"world copy":        shapeFor[worlds.CopyResult](),
	"world rename":      shapeOf(admin.RenameWorld.Answer),
	"world delete":      shapeFor[deletion](),
	"world migrate":     shapeFor[migration](),
	"world reset-clock": shapeOf(admin.ResetClock.Answer),
	"snapshot create":   shapeOf(admin.CreateStoredSnapshot.Answer),
	"snapshot list":     shapeFor[[]history.Snapshot](),
	"snapshot verify":   shapeFor[verifiedSnapshots](),
	"snapshot diff":     "{changes}",
	"snapshot pin":      shapeOf(admin.PinSnapshot.Answer),
	"snapshot unpin":    shapeOf(admin.PinSnapshot.Answer),
	"snapshot delete":   shapeOf(admin.DeleteSnapshot.Answer),
	"snapshot restore":  shapeOf(admin.RestoreStoredSnapshot.Answer),
	"snapshot export":   shapeFor[cli.WrittenFile](),
	"config show":       shapeFor[config.Settings](),
	"config check":      "{ok, configDir, packs, warnings}",
	"config set":        shapeFor[changedSettings](),
	"config unset":      shapeFor[changedSettings](),
	"owner":             shapeFor[admin.OwnerLink](),
	"pack list":         shapeFor[[]setup.ListedPack](),
	"pack add":          shapeFor[changedPack](),
	"pack remove":       shapeFor[changedPack](),
	"pack test":         shapeFor[testedPack](),
	"pack new":          shapeFor[startedPack](),
	"bots":              shapeFor[bots.Report](),
	"healthcheck":       "{ok}",
	"version":           shapeFor[versions](),
}

func TestTheReferenceOfCommandsIsThatOfTheCode(t *testing.T) {
	root := newRoot()
	var p page
	p.WriteString("# Commands\n\n" + generatedNote)
	p.paragraph("%s", commandsIntroduction)
	p.table("`driftlandsd …`", "What it does")
	for _, c := range root.Commands() {
		if !c.Hidden {
			p.row("[`"+c.Name()+"`](#"+c.Name()+")", c.Short)
		}
	}

	p.paragraph("## Exit codes")
	p.table("Code", "Meaning")
	for _, constant := range nodesOf[*ast.ValueSpec](t, "cli") {
		if strings.HasPrefix(constant.Names[0].Name, "exit") {
			p.row(types.ExprString(constant.Values[0]), strings.TrimSpace(constant.Comment.Text()))
		}
	}
	p.paragraph("%s", aboutCrashes)
	p.paragraph("## Times")
	p.paragraph("%s", aboutTimes)
	p.paragraph("## JSON")
	p.paragraph("With `--json`, a command prints one JSON value. With no server, `status` prints `{\"running\": false}`.\n%s", aboutShapes)

	p.paragraph("## Common flags")
	p.paragraph("Every command takes the first three. Each command lists which of the others it takes.")
	common := pflag.NewFlagSet("", pflag.ContinueOnError)
	common.AddFlagSet(root.PersistentFlags())
	p.table("Flag", "Meaning")
	common.VisitAll(p.flag)
	players := newPlayers().Flags() // it has no flag of its own
	players.VisitAll(p.flag)
	common.AddFlagSet(players)

	for _, c := range root.Commands() {
		p.command(t, c, "##", common)
	}
	checkPage(t, "commands.md", p.String())
}

func (p *page) command(t *testing.T, c *cobra.Command, level string, common *pflag.FlagSet) {
	if c.Hidden {
		return
	}
	name := strings.TrimPrefix(c.CommandPath(), "driftlandsd ")
	p.paragraph("%s `%s`", level, name)
	if name == "completion" { // its help is cobra's own
		p.paragraph("`driftlandsd completion SHELL` prints the completion script for bash, zsh, fish or powershell.")
		return
	}
	p.paragraph("%s", cmp.Or(c.Long, c.Short+"."))
	if c.HasSubCommands() {
		for _, sub := range c.Commands() {
			p.command(t, sub, level+"#", common)
		}
		return
	}
	p.paragraph("```sh\n# %s %s\n%s\n```", c.Parent().CommandPath(), c.Use, strings.ReplaceAll(c.Example, "  driftlandsd", "driftlandsd"))
	p.flags(c, common)
	p.results(t, name, c.Flag("json") != nil)
}

func (p *page) flags(c *cobra.Command, common *pflag.FlagSet) {
	var own []*pflag.Flag
	var shared []string
	c.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if other := common.Lookup(f.Name); other != nil && other.Usage == f.Usage {
			shared = append(shared, "`--"+f.Name+"`")
		} else {
			own = append(own, f)
		}
	})
	if own != nil {
		p.table("Flag", "Meaning")
	}
	for _, f := range own {
		p.flag(f)
	}
	if shared != nil {
		p.paragraph("Common flags: %s.", strings.Join(shared, ", "))
	}
}

func (p *page) flag(f *pflag.Flag) {
	value, usage := pflag.UnquoteUsage(f)
	name := strings.TrimSpace("--" + f.Name + " " + strings.ToUpper(value))
	if f.Shorthand != "" {
		name = "-" + f.Shorthand + ", " + name
	}
	if value != "" && f.DefValue != "" && f.DefValue != "[]" {
		usage += " (default " + f.DefValue + ")"
	}
	if f.Annotations[cobra.BashCompOneRequiredFlag] != nil {
		usage += " (required)"
	}
	p.row("`"+name+"`", usage)
}

// results says what a command does on a stopped world, and what it prints with --json, also with each flag that changes that.
func (p *page) results(t *testing.T, name string, hasJSON bool) {
	shape := printedJSON[name]
	var variants []string
	for _, spec := range admin.Routes {
		if spec.Name == name {
			shape = shapeOf(spec.Answer)
			onStopped := "It works on a stopped world too."
			if spec.NeedsServer {
				onStopped = "On a stopped world it exits 1."
			}
			p.paragraph("%s Its route is `%s`, in the [API](api.md).", onStopped, spec.Route)
		} else if flag, ok := strings.CutPrefix(spec.Name, name+" "); ok && spec.Answer != answerOf(name) {
			variants = append(variants, "With `"+flag+"`: `"+shapeOf(spec.Answer)+"`")
		}
	}
	if check := printedJSON[name+" --check"]; check != "" {
		variants = append(variants, "With `--check`: `"+check+"`")
	}
	if hasJSON != (shape != "") {
		t.Errorf("printedJSON must have %q if, and only if, it takes --json", name)
	}
	if hasJSON {
		p.paragraph("%s", strings.Join(append([]string{"`--json`: `" + shape + "`"}, variants...), "\n\n"))
	}
}

// answerOf returns the answer of the route that has a command's name, or nil.
func answerOf(name string) reflect.Type {
	for _, spec := range admin.Routes {
		if spec.Name == name {
			return spec.Answer
		}
	}
	return nil
}
