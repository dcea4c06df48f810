package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/backup"
	"driftlands/internal/base/disk"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/store/postgres"
	"driftlands/internal/worlds/recovery"
)

func newBackupRestore() *cobra.Command {
	c := &cobra.Command{
		Use:   "restore",
		Short: "Bring a world back from its archives, with its history, settings and packs",
		Long: "Bring a world back from its newest archive. It checks everything first, and says what it would do.\n" +
			"If it is interrupted, run it again.",
		Example: "  driftlandsd backup restore --from /mnt/usb/driftlands\n" +
			"  driftlandsd backup restore --from s3://my-bucket/driftlands --at \"2h ago\" --replace",
	}
	placeFlag(c, "from", "the `place`, or one archive in it")
	at := c.Flags().String("at", "", "the last archive written by this `time`, which is local unless it says otherwise")
	branch := c.Flags().String("branch", "", "the `id` of the branch to restore; required if two hosts have played on separately")
	replace := c.Flags().Bool("replace", false, "replace this world if it is here and has been played, after pinning its present state")
	keepSettings := c.Flags().Bool("keep-settings", false, "leave the settings and packs here as they are")
	return cli.WorldCommand(c, cli.NeedsLock|cli.NeedsConsent, func(j cli.Job) error {
		source, err := openSource(j)
		if err != nil {
			return err
		}
		choice, err := parseChoice(j, source, *at, *branch)
		if err != nil {
			return err
		}
		found, err := source.Find(j.Ctx, choice)
		if err != nil {
			return err
		}
		r := recovery.Restore{
			Setup:        *j.Setup,
			FS:           disk.OS{},
			Found:        found,
			Replace:      *replace,
			KeepSettings: *keepSettings,
			Template:     *j.Maintenance,
		}
		defer r.Close()
		if err := r.Plan(j.Ctx); err != nil {
			return err
		}
		what := fmt.Sprintf("the world %.64q from %s", r.Result.WorldName, recovery.Describe(found.Archive.Manifest))
		if err := j.Confirm("This restores " + what + ".\n" + restoreDetails(r.Result) + "Restore it?"); err != nil {
			return err
		}
		return cli.CallAndReport(j, admin.RestoreBackup, &r, func(w io.Writer, restored recovery.Restored) {
			fmt.Fprintf(w, "Restored %s.\nIt is in %s\n%s", what, display.Text(restored.Path), restoreDetails(restored))
			printNextSteps(j, w, restored, source)
		})
	})
}

func parseChoice(j cli.Job, source recovery.Source, at, branch string) (recovery.Choice, error) {
	choice := recovery.Choice{World: j.Setup.Host.World, Branch: backup.Branch(strings.ToLower(strings.TrimSpace(branch)))}
	hasAt, hasBranch := j.Cmd.Flags().Changed("at"), j.Cmd.Flags().Changed("branch")
	if source.File != "" && (hasAt || hasBranch) {
		return choice, cli.UsageErrorf("--at and --branch choose among the archives of a place, and --from names one archive")
	}
	if err := choice.Branch.Check(); hasBranch && err != nil {
		return choice, cli.UsageErrorf("--branch: %w", err)
	}
	if !hasAt {
		return choice, nil
	}
	t, err := cli.TimeFlag("at", at)
	choice.AtT = new(t.Unix())
	return choice, err
}

// restoreDetails lists what a restore does beside bringing the world back.
func restoreDetails(r recovery.Restored) string {
	var lines []string
	if r.SetAside != "" {
		lines = append(lines, "the world here, which nobody has joined, is set aside in "+r.SetAside)
	}
	if r.Replaced && r.HadValidSave {
		lines = append(lines, "the world here is pinned in its history, and replaced")
		lines = append(lines, r.Changes...)
	} else if r.Replaced {
		lines = append(lines, "the world here has no valid save, and its damaged files are set aside")
	}
	if r.PassedOver > 0 {
		lines = append(lines, fmt.Sprintf("archives with later or other play are passed over (%d)", r.PassedOver))
	}
	if r.AddedBans {
		lines = append(lines, "the bans and invites here stay. The archive's bans, revoked invites and retired tokens are added, "+
			"and a co-host whom it lacks is removed")
	} else if r.KeptAccessList {
		lines = append(lines, "the bans and invites here stay, and those in the archive are not restored")
	}
	if lines = append(lines, r.SettingsChanges...); len(lines) == 0 {
		return ""
	}
	return changeList(lines)
}

// locationFlags repeats the flags that say where the worlds are, each after a space.
func locationFlags(j cli.Job) (flags string) {
	for _, name := range []string{"data-dir", "config-dir", "store"} {
		if f := j.Cmd.Flag(name); f.Changed {
			flags += " --" + name + " " + display.ShellWord(postgres.Redact(f.Value.String()))
		}
	}
	return flags
}

func printNextSteps(j cli.Job, w io.Writer, r recovery.Restored, source recovery.Source) {
	flags := locationFlags(j)
	if r.OtherWorlds > 0 {
		flags += " --world " + r.WorldID
	}
	if r.Undo != nil {
		fmt.Fprintf(w, "To go back to the replaced world: %s\n", j.Setup.RestoreCommand(j.Store, r.Undo.ID))
	}

	fmt.Fprintln(w, "\nWhat comes next:")
	if r.Full == "" {
		fmt.Fprintln(w, "- The history, the settings and the packs are missing. If you can get the full archive,\n"+
			"  put it beside the others and run this command again, before you serve the world.")
	}
	omitted := slices.DeleteFunc(slices.Clone(r.OmittedSettings), func(key string) bool { return key == "backupTo" })
	if len(omitted) > 0 {
		fmt.Fprintf(w, "- The old host also had these settings, which no archive holds. Set those that you need:\n    %s\n",
			display.Text(fmt.Sprintf("%.500s", strings.Join(omitted, ", "))))
	}
	if len(r.CoHosts) > 0 {
		fmt.Fprintln(w, "- These co-hosts came with the archive, and their keys still work. Remove any that you do not want:")
	}
	for _, coHost := range r.CoHosts {
		fmt.Fprintf(w, "    driftlandsd cohost remove %s%s\n", display.ShellWord(coHost.Name), flags)
	}
	if r.NeedsMigration {
		fmt.Fprintf(w, "- Bring the world up to this server's version:\n    driftlandsd world migrate%s\n", flags)
	}
	place := string(j.Setup.Host.BackupTo)
	if place == "" && source.File == "" {
		place = source.Place.String()
	}
	fmt.Fprintf(w, "- Serve it with backups turned on. The flag holds for one start, and backupTo in host.json for all:\n"+
		"    driftlandsd serve%s --backup-to %s\n", flags, display.ShellWord(cmp.Or(place, "PLACE")))
	if r.PassedOver > 0 {
		fmt.Fprintln(w, "  From then on, a restore picks this world, and not the archives that were passed over.\n"+
			"  If you only want to look at this world, serve it without backups.")
	}
	if !r.Replaced {
		fmt.Fprintln(w, "- For new friends, use the link that the server prints. An archive does not hold the standing invite.")
	}
	fmt.Fprintf(w, "- At a new address, browsers do not know their characters. Send each friend their link from:\n"+
		"    driftlandsd invite create --all-players%s\n", flags)
}
