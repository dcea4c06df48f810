package recovery

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"driftlands/internal/backup"
	"driftlands/internal/base/disk"
	"driftlands/internal/config"
	"driftlands/internal/persist"
	"driftlands/internal/store"
	"driftlands/internal/store/access"
	"driftlands/internal/store/activity"
	"driftlands/internal/store/folder"
	"driftlands/internal/store/history"
	"driftlands/internal/table"
	"driftlands/internal/worlds"
	"driftlands/internal/worlds/setup"
)

// A Restore brings a world from an archive into a data folder or a database. Plan checks everything and
// writes nothing, Run writes, and Close releases the locks.
//
// Each step of Run is atomic, and the steps are in such an order that after a crash the same restore finishes the rest.
type Restore struct {
	Setup setup.Setup // of the target, whose settings and packs may be damaged
	FS    disk.FS
	Found
	// Replace allows replacing a world that has been played.
	Replace bool
	// KeepSettings leaves the target's settings and packs as they are.
	KeepSettings bool
	// Template has what every world that is opened needs: Version, Force, Progress and Warn.
	Template worlds.Maintenance

	// Result is complete after Run. After Plan it says what Run would do.
	Result Restored

	loaded       *worlds.Loaded
	loader       worlds.Loader
	history      *history.History     // nil for none
	activity     *activity.Source     // nil for none
	databases    *backup.Databases    // nil without a full archive
	installation *config.Installation // nil if the settings stay
	unplayed     *worlds.Maintenance  // the world to set aside, or nil
	present      *worlds.Maintenance  // the world to replace, or nil
	replacement  *worlds.RestorePlan
	newAccess    []byte // the access list for the world to replace, or nil if its own stays as it is
	done         string // a line for each step of Run that has changed something
}

// Restored says what a restore did.
type Restored struct {
	store.Entry
	Archive     string          `json:"archive"`
	Full        string          `json:"full"` // "" if there was no undamaged full archive
	Branch      backup.Branch   `json:"branch"`
	CreatedT    int64           `json:"createdT"`
	LastPlayers []string        `json:"lastPlayers"`
	Summary     history.Summary `json:"summary"`
	// OmittedSettings are the names of the settings that the old host had, and that were not restored.
	OmittedSettings []string `json:"omittedSettings"`
	SettingsChanges []string `json:"settingsChanges"`
	// SetAside is the archive of the world that nobody had joined, or until Run the folder for it.
	SetAside string `json:"setAside,omitzero"`
	Replaced bool   `json:"replaced"`
	// HadValidSave is set if the replaced world can be pinned.
	HadValidSave bool `json:"-"`
	// PassedOver counts the archives in the place that hold play that the restored world lacks.
	PassedOver int `json:"passedOver"`
	// Changes and Undo are as for a snapshot, if a world was replaced.
	Changes        []string          `json:"changes"`
	Undo           *history.Snapshot `json:"undo,omitzero"`
	KeptAccessList bool              `json:"keptAccessList"`
	// AddedBans is set if the kept list has changed by access.WithRestrictions.
	AddedBans bool `json:"addedBans"`
	// CoHosts are those who came with the archive's access list.
	CoHosts        []access.CoHost `json:"coHosts"`
	NeedsMigration bool            `json:"needsMigration"`
	OtherWorlds    int             `json:"otherWorlds"`
}

func usageErrorf(format string, args ...any) error {
	return setup.SettingsError{Err: fmt.Errorf(format, args...)}
}

// Close releases the locks, and removes the temporary files.
func (r *Restore) Close() {
	for _, m := range []*worlds.Maintenance{r.unplayed, r.present} {
		if m != nil {
			m.Close()
		}
	}
	if r.databases != nil {
		r.databases.Close()
	}
}

// Plan checks the archive and the target.
func (r *Restore) Plan(ctx context.Context) error {
	a := r.Archive
	r.Result = Restored{
		Entry:           store.Entry{WorldID: string(a.WorldID), WorldName: a.WorldName},
		Archive:         a.Name().String(),
		Branch:          a.Branch,
		CreatedT:        a.CreatedT,
		LastPlayers:     a.LastPlayers,
		Summary:         a.Summary,
		OmittedSettings: a.OmittedSettings,
	}
	if r.Full != nil {
		r.Result.Full = r.Full.Name().String()
	}
	for _, other := range r.Origin.Archives {
		if !a.Supersedes(other.Name) {
			r.Result.PassedOver++
		}
	}
	wanted, err := r.loadSettings()
	if err != nil {
		return err
	}
	if err := r.loadWorld(ctx, wanted); err != nil {
		return err
	}
	others, err := r.planWorlds(ctx)
	if err != nil {
		return err
	}
	r.Result.OtherWorlds = len(others)
	if r.keepsSettings() {
		return nil
	}
	return r.planSettings(wanted.Settings, others)
}

func (r *Restore) keepsSettings() bool { return r.KeepSettings || r.Full == nil }

const keepSettingsAdvice = "add --keep-settings to restore the world with the settings and packs that are here"

// loadSettings returns the setup that the restored world will be served with.
func (r *Restore) loadSettings() (wanted setup.Setup, err error) {
	if r.keepsSettings() {
		err = r.Setup.LoadContent()
		return r.Setup, err
	}
	_ = r.Setup.ReadPacks() // a pack that cannot be read is set aside, as is any other that the archive lacks
	if wanted.Settings, err = r.Full.Settings.Load(); err == nil {
		err = wanted.BuildContent(false)
	}
	if err != nil {
		return wanted, fmt.Errorf("the settings in the archive cannot be used: %w\n"+
			"If a newer driftlandsd wrote them, run that. Or %s", err, keepSettingsAdvice)
	}
	return wanted, nil
}

// loadWorld checks the save, the access list and the history as a start would.
func (r *Restore) loadWorld(ctx context.Context, wanted setup.Setup) (err error) {
	r.Template.Progress("loading the world")
	r.loader = wanted.Loader()
	r.loader.Migrate = true
	if r.loaded, err = r.loader.Decode(persist.Parse("the archive's save.json", r.Archive.Save)); err != nil {
		return err
	}
	for _, finding := range r.loaded.Report {
		if finding.Kind == table.MissingPack {
			r.Template.Warn(fmt.Errorf("warning: %s. An earlier full archive may have it", finding.Detail))
		}
	}
	_, configVersion := r.loaded.Document.Versions()
	r.Result.NeedsMigration = configVersion != r.loader.ConfigVersion
	if r.Archive.Access != nil {
		if r.Result.CoHosts, err = access.Check("the archive's "+access.FileName, r.Archive.Access); err != nil {
			return err
		}
	}
	if r.Full == nil {
		return nil
	}
	r.Template.Progress("checking the history")
	if r.databases, err = r.Full.OpenDatabases(ctx); err != nil {
		return err
	}
	r.activity = &activity.Source{Log: r.databases.Activity, Warn: r.Template.Warn}
	if r.history = r.databases.History; r.history == nil {
		r.Template.Warn(errors.New("the archive has no history, so the restored world begins a new one"))
	}
	return nil
}

func (r *Restore) open(e store.Entry) *worlds.Maintenance {
	m := r.Template
	m.Store = r.Setup.Catalog.Open(e)
	m.Loader = r.loader
	return &m
}

// planWorlds finds the world to replace and the world to set aside, and returns those that stay.
func (r *Restore) planWorlds(ctx context.Context) (others []store.Entry, err error) {
	all, err := r.Setup.Catalog.List()
	if err != nil {
		return nil, err
	}
	id := r.Result.WorldID
	var same []store.Entry
	for _, e := range all {
		if e.WorldID == id || e.WorldID == "" && filepath.Base(e.Path) == id {
			same = append(same, e)
		} else {
			others = append(others, e)
		}
	}
	if len(same) > 1 {
		return nil, usageErrorf("%s and %s are both this world; move one of them away first", same[0].Path, same[1].Path)
	} else if len(same) == 1 {
		if err := r.planSetAside(ctx, same[0]); err != nil || r.unplayed != nil {
			return others, err
		}
		return others, r.planReplacement(same[0])
	}

	// Among several worlds, an empty one may have been made on purpose. It has to go only if it has the name.
	hasName := func(e store.Entry) bool { return e.WorldName == r.Result.WorldName }
	i := slices.IndexFunc(others, func(e store.Entry) bool { return len(others) == 1 || hasName(e) })
	if i >= 0 {
		if err := r.planSetAside(ctx, others[i]); err != nil {
			return nil, err
		}
	}
	if r.unplayed != nil {
		others = slices.Delete(others, i, i+1)
	}
	if r.Setup.Host.Store != "" && r.Result.WorldName != "" && slices.ContainsFunc(others, hasName) {
		return nil, usageErrorf("%s has another world called %q; give that one a new name with `driftlandsd world rename`",
			r.Setup.Catalog, r.Result.WorldName)
	}
	return others, nil
}

// planSetAside does nothing for a world that has been played.
func (r *Restore) planSetAside(ctx context.Context, e store.Entry) error {
	m := r.open(e)
	m.Loader = setup.FallbackLoader()
	if !m.IsUnplayed(ctx) {
		m.Close()
		return nil
	}
	r.unplayed = m
	if err := m.Lock(); err != nil {
		return err
	}
	if !m.IsUnplayed(ctx) {
		return errors.New("somebody has just joined the world that is here; run this again")
	}
	r.Result.SetAside = LocalArchives(r.FS, r.Setup).Path
	return nil
}

func (r *Restore) planReplacement(e store.Entry) error {
	m := r.open(e)
	r.present = m
	r.Result.Path = e.Path
	if err := m.Lock(); err != nil {
		return err
	}
	plan, err := m.PlanReplacement(r.loaded)
	if err != nil {
		return err
	}
	state, err := backup.ReadSummary(m.Store.BackupState())
	if err != nil {
		return err
	}
	// An earlier attempt may have been killed after its last step.
	isRepeated := plan.IsDone() && state.RestoredFrom == r.Result.Archive
	if !r.Replace && !isRepeated {
		return usageErrorf("%s has this world already, and it has been played. Add --replace to replace it, "+
			"which keeps its present state as a pinned snapshot. Or restore into another --data-dir", e.Path)
	}
	r.replacement = plan
	r.Result.Replaced = !isRepeated
	r.Result.HadValidSave = plan.HasCurrent()
	r.Result.WorldName = plan.WorldName()
	r.Result.Changes = plan.Changes

	return r.planAccess(m.Store.Access(), !state.Supersedes(r.Archive.Name()))
}

// planAccess keeps the present access list if it can be used. If the archive has play that the world
// lacks, it may have a later ban too, which the list then gets.
func (r *Restore) planAccess(file store.File, archiveMayBeLater bool) error {
	present, err := file.Read()
	if errors.Is(err, fs.ErrNotExist) || access.IsUnrecoverable(file) {
		r.newAccess = r.Archive.Access
		return nil
	} else if err != nil {
		return disk.Explain(err)
	}
	archived, _ := access.WithoutCodes(present) // a damaged list differs from the archive's
	if bytes.Equal(present, r.Archive.Access) || archived != nil && bytes.Equal(archived, r.Archive.Access) {
		return nil
	}
	r.Result.KeptAccessList = true
	r.Result.CoHosts = nil
	if archiveMayBeLater {
		r.newAccess = access.WithRestrictions(present, r.Archive.Access, r.Archive.CreatedT)
		r.Result.AddedBans = r.newAccess != nil
	}
	return nil
}

func (r *Restore) planSettings(wanted config.Settings, others []store.Entry) (err error) {
	if r.present != nil || len(others) > 0 || r.Setup.Save != config.Defaults().Save {
		wanted.Save.KeepAtLeast(r.Setup.Save)
	}
	r.installation, err = r.Setup.PlanInstallation(wanted, time.Now())
	if err != nil {
		return usageErrorf("%w. Or %s", err, keepSettingsAdvice)
	}
	r.Result.SettingsChanges = r.installation.Changes
	if len(r.installation.Changes) == 0 {
		return nil
	}
	if r.Setup.Host.Store != "" {
		// The worlds of a database may be served from anywhere. They count if this folder has settings for them.
		if r.Setup.ConfigDir == "" && len(r.Setup.Packs) == 0 {
			others = nil
		}
		inFolder, _ := folder.DataDir{FS: r.FS, Path: r.Setup.Host.DataDir}.List() // the folder need not exist
		others = append(others, inFolder...)
	}
	if len(others) > 0 {
		return usageErrorf("the archive has other settings or packs than the world %s uses, and they would share them. "+
			"Restore into another --data-dir, or %s", others[0], keepSettingsAdvice)
	}
	return nil
}

// ErrUnfinished marks a restore that failed, or was cancelled, while it was writing.
var ErrUnfinished = errors.New("the restore is not finished")

// Run carries out the plan. Its error says what has been done.
func (r *Restore) Run(ctx context.Context) error {
	err := r.write(ctx)
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		err = errors.New("it was cancelled")
	}
	return fmt.Errorf("%w: %w\n%sTo finish it, run the same command again", ErrUnfinished, err, r.done)
}

// write ends with the world itself, so that no start finds it without its settings.
func (r *Restore) write(ctx context.Context) error {
	if r.unplayed != nil {
		place := LocalArchives(r.FS, r.Setup)
		if err := disk.MkdirAll(r.FS, place.Path); err != nil {
			return disk.Explain(err)
		}
		written, err := Delete(ctx, r.Setup, r.unplayed, place)
		if err != nil {
			return err
		}
		r.Result.SetAside = written.Path
		r.done += "The world that nobody had joined is no longer here. It is set aside as " + written.Path + "\n"
	}
	if r.present != nil {
		return r.replace(ctx)
	}
	if err := r.install(); err != nil {
		return err
	}
	return r.add(ctx)
}

func (r *Restore) install() error {
	if r.installation == nil || len(r.installation.Changes) == 0 {
		return nil
	}
	r.Template.Progress("writing the settings")
	if err := r.installation.Run(r.FS); err != nil {
		r.done += "Some of the settings and packs may be the archive's already.\n"
		return err
	}
	r.done += "The settings and packs are the archive's now.\n"
	return nil
}

func (r *Restore) add(ctx context.Context) error {
	state, err := backup.StateAfterRestore(nil, r.Archive.Manifest, r.Origin)
	if err != nil {
		return err
	}
	r.Template.Progress("writing the world")
	r.Result.Entry, err = worlds.Add(ctx, r.Setup.Catalog, &store.NewWorld{
		WorldID:     r.Result.WorldID,
		WorldName:   r.Result.WorldName,
		Save:        r.loaded.Document,
		Access:      r.Archive.Access,
		BackupState: state,
		History:     r.history,
		Activity:    r.activity,
	})
	return err
}

// replace writes backup.json last. Before the save is replaced, that file would let the old world supersede the archive.
func (r *Restore) replace(ctx context.Context) error {
	m := r.present
	if r.history != nil {
		if err := m.ImportHistoryIfNone(ctx, r.history); err != nil {
			return err
		}
	}
	if r.activity != nil {
		// The save decides which entries count, so the two logs can simply be put together.
		if err := r.activity.CopyTo(ctx, m.Store.Activity()); err != nil {
			m.Warn(fmt.Errorf("warning: the archive's activity log was not restored: %w", err))
		}
	}
	if !r.replacement.IsDone() {
		if err := m.Pin(ctx, r.replacement); err != nil {
			return err
		}
		r.Result.Undo = r.replacement.Undo
	}
	if err := r.install(); err != nil {
		return err
	}
	if r.newAccess != nil {
		if err := m.ReplaceAccess(r.newAccess); err != nil {
			return err
		}
	}
	if err := m.ReplaceSave(ctx, r.replacement); err != nil {
		return err
	}
	r.done += "The save is the archive's now.\n"
	state, err := backup.StateAfterRestore(m.Store.BackupState(), r.Archive.Manifest, r.Origin)
	if err != nil {
		return err
	}
	return disk.Explain(m.Store.BackupState().Write(state))
}
