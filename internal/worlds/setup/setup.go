// Package setup joins the settings to the catalog and the content that they select. It runs no server.
package setup

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/jsonfile"
	"driftlands/internal/config"
	"driftlands/internal/game"
	"driftlands/internal/game/content"
	gamenet "driftlands/internal/net"
	"driftlands/internal/net/internet"
	"driftlands/internal/pack"
	"driftlands/internal/store"
	"driftlands/internal/store/folder"
	"driftlands/internal/store/history"
	"driftlands/internal/store/postgres"
	"driftlands/internal/worlds"
)

// A SettingsError is a mistake in a setting or a flag, which the operator has to fix.
type SettingsError struct{ Err error }

func (e SettingsError) Error() string { return e.Err.Error() }

// A Setup is the settings, with the catalog and the content that they select.
// The server and the offline commands both begin with one.
type Setup struct {
	config.Settings
	Catalog store.Catalog
	Game    *content.Content // the game's content with its packs; nil until LoadContent
	Scripts *game.Scripts    // of those packs; nil with --no-scripts
	Misfits []string         // why the built-in pack is off against the host's wish, if it is
}

// New does no I/O.
func New(settings config.Settings) (Setup, error) {
	catalog, err := openCatalog(settings.Host.Store, settings.Host.DataDir)
	if err != nil {
		return Setup{}, SettingsError{fmt.Errorf("--store: %w", err)}
	}
	return Setup{Settings: settings, Catalog: catalog}, nil
}

// openCatalog returns the database, or without one the data folder.
func openCatalog(url config.StoreURL, dataDir string) (store.Catalog, error) {
	if url == "" {
		return folder.DataDir{FS: disk.OS{}, Path: dataDir}, nil
	}
	return postgres.Open(string(url))
}

// AllowUpgrade lets the next use of the catalog upgrade a database's schema.
func (s Setup) AllowUpgrade() {
	if database, ok := s.Catalog.(*postgres.Database); ok {
		database.AllowUpgrade()
	}
}

// LoadContent reads the content and the packs. It refuses settings that were
// only partly read, so that no world is loaded or changed with them. The error has a line for each mistake.
func (s *Setup) LoadContent() error {
	err := s.LoadErr
	if err == nil {
		err = s.loadContent()
	}
	if err != nil {
		return SettingsError{err}
	}
	return nil
}

func (s *Setup) loadContent() error {
	readErr := s.ReadPacks()
	return jsonfile.Join(readErr, s.BuildContent(!s.Host.NoScripts))
}

// BuildContent sets Game and Scripts from the files that have been read. It adds the built-in pack, unless that is
// turned off, the host has a pack of the same prefix, or it does not fit.
func (s *Setup) BuildContent(withScripts bool) error {
	build := func(packs []pack.Pack) (err error) {
		s.Game, err = content.Load(s.Content, packs...)
		s.Scripts = nil
		if err == nil && withScripts {
			s.Scripts, err = game.LoadScripts(s.Game)
		}
		return err
	}
	s.Misfits = nil
	if _, isReplaced := pack.FindPrefix(s.Packs, pack.HomesteadPrefix); isReplaced || !s.Host.Homestead {
		return build(s.Packs)
	}
	homestead := pack.Homestead()
	err := build(append(slices.Clip(s.Packs), homestead))
	// A mistake that lies only in the host's files, as in the pack's settings, must not turn its locks off.
	for _, mistake := range jsonfile.Split(err) {
		if cause, _, _ := strings.Cut(mistake.Error(), "\n"); strings.Contains(cause, homestead.Path) {
			s.Misfits = []string{"the built-in pack homestead is off, because it does not fit this world's content: " + cause}
			return build(s.Packs)
		}
	}
	return err
}

// NewSeed returns a random seed with which a world starts well. It needs LoadContent first.
func (s Setup) NewSeed() uint64 { return game.ChooseSeed(s.Game, s.Tide, worlds.RandomSeed) }

// LoadCertificate checks the settings that only a server needs. The certificate is nil without TLS.
func (s Setup) LoadCertificate(log zerolog.Logger) (certificate *gamenet.Certificate, err error) {
	err = cmp.Or(s.Host.CheckServing(), checkCertificateName(s.Host))
	if problem := s.CheckBackupPlace(s.Host.BackupTo); problem != nil {
		err = fmt.Errorf("--backup-to: %w", problem)
	}
	if err == nil && s.Host.TLSCert != "" {
		certificate, err = gamenet.LoadCertificate(s.Host.TLSCert, s.Host.TLSKey, log)
	}
	if err != nil {
		return nil, SettingsError{err}
	}
	return certificate, nil
}

// checkCertificateName refuses --https if nothing can give the name for the certificate.
func checkCertificateName(settings config.Host) error {
	if settings.HTTPS && !settings.OpenRouter && settings.PublicURL == "" && !internet.PublicAddress(settings).IsValid() {
		return errors.New("--https: the server listens on no public address, so a certificate has no name. " +
			"At home, add --open-router. Otherwise give the name or the address as --public-url")
	}
	return nil
}

// Check returns everything that would keep a server from starting with these settings.
func (s *Setup) Check() error {
	settingsErr := s.LoadErr
	if settingsErr == nil {
		_, settingsErr = s.LoadCertificate(zerolog.Nop())
	}
	if err := jsonfile.Join(settingsErr, s.loadContent()); err != nil {
		return SettingsError{err}
	}
	return nil
}

// Loader needs LoadContent first.
func (s Setup) Loader() worlds.Loader {
	return worlds.NewLoader(game.Options{
		Content:        s.Game,
		Scripts:        s.Scripts,
		Tide:           s.Tide,
		MaxPlayers:     s.Host.MaxPlayers,
		CheckpointSecs: s.Save.TideCheckpointSecs,
		Stats:          s.Save.Stats,
	}, time.Now())
}

// FallbackLoader tells a valid save from a damaged one when the operator's content cannot be read.
// It has the built-in content, and with Migrate it accepts any config version. Never store what it loads.
func FallbackLoader() worlds.Loader {
	s := Setup{Settings: config.Defaults()}
	s.Game, _ = content.Load(s.Content) // the tests show that it loads
	loader := s.Loader()
	loader.ConfigVersion = jsonfile.MaxInteger
	return loader
}

// Retention says how many snapshots and archives are kept.
func (s Setup) Retention() history.Retention {
	return history.Retention{
		Newest: s.Save.HistoryNewest,
		Hours:  s.Save.HistoryHours,
		Days:   s.Save.HistoryDays,
		Weeks:  s.Save.HistoryWeeks,
	}
}

// FindStore returns the store of the world that the settings choose.
func (s Setup) FindStore() (store.Store, error) {
	entry, err := worlds.Find(s.Catalog, s.Host.World)
	if err == nil {
		return s.Catalog.Open(entry), nil
	} else if s.Host.Store != "" {
		return nil, err
	}
	return nil, fmt.Errorf("%w%s", err, config.ServiceHint())
}

// CopyTarget opens the data folder or the database that a world is to be copied to.
func (s Setup) CopyTarget(place string) (store.Catalog, error) {
	if strings.Contains(place, "://") || strings.HasPrefix(place, "postgres:") || strings.Contains(place, "password=") {
		url := config.StoreURL(place)
		if err := url.Check(); err != nil {
			return nil, err
		}
		return openCatalog(url, "")
	}
	if err := s.CheckOutputPath(place); err != nil {
		return nil, err
	}
	path, err := filepath.Abs(place)
	if err != nil {
		return nil, err
	}
	return openCatalog("", path)
}
