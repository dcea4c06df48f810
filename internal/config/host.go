package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"unicode/utf8"

	"driftlands/internal/base/jsonfile"
)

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

// paths returns the override's value as a list of paths. Only a repeated flag, or its variable, has more than one.
func (o Override) paths() []string {
	switch {
	case !hostSetting(o.Key).IsRepeated():
		return []string{o.Value}
	case strings.HasPrefix(o.Source, "--") && o.Value != "":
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
	switch setting := hostSetting(o.Key); {
	case setting.IsRepeated():
		value = o.paths()
	case setting.field.Type.Kind() == reflect.Slice:
		value = strings.Fields(strings.ReplaceAll(o.Value, ",", " "))
	case setting.in(h).CanInt():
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
	if err := cmp.Or(h.checkTunnel(), h.checkPublicPort(), h.checkHTTPS(), h.checkOpenRouter()); err != nil {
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

// AllowsPlain reports whether the operator has chosen to let players come from the internet without TLS.
func (h Host) AllowsPlain() bool { return h.PublicURL.Parsed().Scheme == "http" }

// Proxies returns TrustedProxies, parsed, and the tunnel.
func (h Host) Proxies() (proxies []netip.Prefix) {
	if h.Tunnel != "" {
		proxies = append(proxies, netip.PrefixFrom(TunnelAddress, TunnelAddress.BitLen()))
	}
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
