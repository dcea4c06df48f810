package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"unicode/utf8"

	"driftlands/internal/base/jsonfile"
)

// Host is host.json. Each key is the name of a flag in camelCase.
type Host struct {
	DataDir     string    `json:"dataDir,omitzero"`
	Store       StoreURL  `json:"store,omitzero"`
	Standby     bool      `json:"standby,omitzero"`
	World       string    `json:"world,omitzero"`
	Pack        []string  `json:"pack,omitzero"` // nil means every pack in the data folder
	Listen      Address   `json:"listen"`
	Invite      Invite    `json:"invite,omitzero"`
	MaxPlayers  int       `json:"maxPlayers" min:"1" max:"1024"`
	StopTimeout Duration  `json:"stopTimeout"`
	LogFormat   LogFormat `json:"logFormat,omitzero"`
	LogLevel    LogLevel  `json:"logLevel"`

	PublicURL      PublicURL     `json:"publicUrl,omitzero"`
	BasePath       BasePath      `json:"basePath,omitzero"`
	TLSCert        string        `json:"tlsCert,omitzero"`
	TLSKey         string        `json:"tlsKey,omitzero"`
	HTTPS          bool          `json:"https,omitzero"`
	OpenRouter     bool          `json:"openRouter,omitzero"`
	ACMEAgree      bool          `json:"acmeAgree,omitzero"`
	ACMEEmail      Email         `json:"acmeEmail,omitzero"`
	ACMEDirectory  DirectoryURL  `json:"acmeDirectory,omitzero"`
	TrustedProxies []Network     `json:"trustedProxies,omitzero"`
	AdminListen    Address       `json:"adminListen"`
	AdminToken     Token         `json:"adminToken,omitzero"`
	Webhook        WebhookURL    `json:"webhook,omitzero"`
	WebhookFormat  WebhookFormat `json:"webhookFormat,omitzero"`
	BackupTo       BackupPlace   `json:"backupTo,omitzero"`
	BackupInterval Duration      `json:"backupInterval"`
}

// HoldsSecrets implements jsonfile.SecretHolder.
func (Host) HoldsSecrets() {}

// ListSeparator joins the values of a repeated flag. No command-line argument can contain it.
const ListSeparator = "\x00"

// An Override is a setting of Host from a flag or the environment.
type Override struct {
	Source string // the flag or variable, for errors
	Key    string
	Value  string
}

// paths returns the override's value as a list of paths. Only the pack setting can have more than one.
func (o Override) paths() []string {
	switch {
	case o.Key != "pack":
		return []string{o.Value}
	case o.Source == "--pack" && o.Value != "":
		return strings.Split(o.Value, ListSeparator)
	}
	return filepath.SplitList(o.Value)
}

// apply sets one key from an override, with the same validation as in host.json.
func (h *Host) apply(o Override) error {
	if !utf8.ValidString(o.Value) {
		return fmt.Errorf("%s: must be UTF-8", o.Source)
	}
	var value any = o.Value
	switch o.Key {
	case "pack":
		value = o.paths()
	case "trustedProxies":
		value = strings.Fields(strings.ReplaceAll(o.Value, ",", " "))
	case "maxPlayers":
		if n, err := strconv.ParseInt(o.Value, 10, 64); err == nil {
			value = n // so that an error does not call it a string
		}
	}
	if err := jsonfile.Overlay(jsonfile.Encode(map[string]any{o.Key: value}), h); err != nil {
		return errors.New(o.Source + strings.TrimPrefix(err.Error(), o.Key))
	}
	return nil
}

// CheckServing refuses settings that are valid by themselves, but not together.
func (h Host) CheckServing() error {
	if err := cmp.Or(h.checkPublicPort(), h.checkHTTPS(), h.checkOpenRouter()); err != nil {
		return err
	}
	if (h.TLSCert == "") != (h.TLSKey == "") {
		return errors.New("--tls-cert and --tls-key go together")
	}
	if h.TLSCert != "" && strings.HasPrefix(strings.ToLower(string(h.PublicURL)), "http:") {
		return errors.New("--public-url: must start with https:// when there is a --tls-cert")
	}
	if port := h.Listen.Port(); port != 0 && port == h.AdminListen.Port() {
		return errors.New("--admin-listen: must not be the game's port")
	}
	return nil
}

// KeepUntilRestart sets the settings that only a new process can change back
// to those that it is running with, and returns the keys of those that differed.
func (h *Host) KeepUntilRestart(running Host) (keys []string) {
	keep(&keys, "dataDir", &h.DataDir, running.DataDir)
	keep(&keys, "store", &h.Store, running.Store)
	keep(&keys, "standby", &h.Standby, running.Standby)
	keep(&keys, "world", &h.World, running.World)
	keep(&keys, "listen", &h.Listen, running.Listen)
	keep(&keys, "tlsCert", &h.TLSCert, running.TLSCert)
	keep(&keys, "tlsKey", &h.TLSKey, running.TLSKey)
	if h.ReachesOut() || running.ReachesOut() { // or the links would lead to what is not served yet
		keep(&keys, "publicUrl", &h.PublicURL, running.PublicURL)
	}
	keep(&keys, "https", &h.HTTPS, running.HTTPS)
	keep(&keys, "openRouter", &h.OpenRouter, running.OpenRouter)
	keep(&keys, "acmeEmail", &h.ACMEEmail, running.ACMEEmail)
	keep(&keys, "acmeDirectory", &h.ACMEDirectory, running.ACMEDirectory)
	keep(&keys, "adminListen", &h.AdminListen, running.AdminListen)
	keep(&keys, "adminToken", &h.AdminToken, running.AdminToken)
	keep(&keys, "logFormat", &h.LogFormat, running.LogFormat)
	return keys
}

func keep[V comparable](keys *[]string, key string, setting *V, running V) {
	if *setting != running {
		*setting = running
		*keys = append(*keys, key)
	}
}

// AllowsPlain reports whether the operator has chosen to let players come from the internet without TLS.
func (h Host) AllowsPlain() bool { return h.PublicURL.Parsed().Scheme == "http" }

// Proxies returns TrustedProxies, parsed.
func (h Host) Proxies() (proxies []netip.Prefix) {
	for _, network := range h.TrustedProxies {
		proxies = append(proxies, network.Prefix())
	}
	return proxies
}

// serviceDataDir is where the Debian package keeps its worlds.
var serviceDataDir = "/var/lib/driftlands"

// defaultDataDir returns the user's data folder. On Linux, if that folder does not exist
// and the user can read the service's data folder, it returns the service's.
func defaultDataDir() (string, error) {
	userDir, err := userDataDir()
	if _, statErr := os.Stat(userDir); statErr != nil && runtime.GOOS == "linux" {
		if _, err := os.ReadDir(serviceDataDir); err == nil {
			return serviceDataDir, nil
		}
	}
	return userDir, err
}

// ServiceHint returns advice to append to an error that says no world was found.
// It is "" unless the user lacks permission to read the service's data folder.
func ServiceHint() string {
	if _, err := os.ReadDir(serviceDataDir); errors.Is(err, os.ErrPermission) {
		return ". For the service's world, use sudo"
	}
	return ""
}

func userDataDir() (string, error) {
	var base string
	var err error
	xdg := os.Getenv("XDG_DATA_HOME")
	switch {
	case runtime.GOOS == "windows":
		base, err = os.UserCacheDir() // %LocalAppData%, which does not roam
	case runtime.GOOS == "darwin":
		base, err = os.UserConfigDir() // ~/Library/Application Support
	case filepath.IsAbs(xdg):
		base = xdg
	default:
		base, err = os.UserHomeDir()
		base = filepath.Join(base, ".local", "share")
	}
	if err != nil {
		return "", fmt.Errorf("finding the data folder: %w; choose a folder with --data-dir", err)
	}
	return filepath.Join(base, "Driftlands"), nil
}
