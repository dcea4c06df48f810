package config

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"driftlands/internal/jsonfile"
)

// Host is host.json: the flags, in camelCase.
type Host struct {
	DataDir     string    `json:"dataDir,omitzero"`
	World       string    `json:"world,omitzero"`
	Pack        []string  `json:"pack,omitzero"` // nil for those in the data folder
	Listen      Address   `json:"listen"`
	Invite      Invite    `json:"invite,omitzero"`
	MaxPlayers  int       `json:"maxPlayers" min:"1" max:"1024"`
	StopTimeout Duration  `json:"stopTimeout"`
	LogFormat   LogFormat `json:"logFormat,omitzero"`
	LogLevel    LogLevel  `json:"logLevel"`
}

// An Override is a setting of Host from a flag or the environment.
type Override struct {
	Source string // the flag or variable, for errors
	Key    string
	Value  string
}

// apply holds an override to the same rules as the file.
func (h *Host) apply(o Override) error {
	if !utf8.ValidString(o.Value) {
		return fmt.Errorf("%s: must be UTF-8", o.Source)
	}
	var value any = o.Value
	if n, err := strconv.ParseInt(o.Value, 10, 64); err == nil && o.Key == "maxPlayers" {
		value = n
	} else if o.Key == "pack" {
		value = filepath.SplitList(o.Value)
	}
	if err := jsonfile.Overlay(jsonfile.Encode(map[string]any{o.Key: value}), h); err != nil {
		return errors.New(o.Source + strings.TrimPrefix(err.Error(), o.Key))
	}
	return nil
}

// An Address is host:port, where the host may be left out.
type Address string

// Check implements jsonfile.Checker.
func (a Address) Check() error {
	_, port, splitErr := net.SplitHostPort(string(a))
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || splitErr != nil {
		return errors.New(`must be an address like ":7780" or "127.0.0.1:7780", with a port from 0 to 65535`)
	}
	return nil
}

// An Invite is the standing invite, or "" for the one that the world has.
type Invite string

// Check implements jsonfile.Checker.
func (i Invite) Check() error {
	if n := utf8.RuneCountInString(string(i)); n != 0 && n < 8 || n > 128 {
		return errors.New("must have 8 to 128 characters")
	}
	return nil
}

// A Duration is written like 8s or 1m30s.
type Duration string

// Value returns a duration that has been checked.
func (d Duration) Value() time.Duration {
	value, _ := time.ParseDuration(string(d))
	return value
}

// Check implements jsonfile.Checker.
func (d Duration) Check() error {
	if d.Value() <= 0 {
		return errors.New(`must be a time above zero, like "8s" or "1m30s"`)
	}
	return nil
}

// A LogFormat of "" is console on a terminal, and json elsewhere.
type LogFormat string

// Check implements jsonfile.Checker.
func (f LogFormat) Check() error {
	if f == "" {
		return nil
	}
	return oneOf(string(f), "console", "json")
}

// A LogLevel is the least that is logged.
type LogLevel string

// Check implements jsonfile.Checker.
func (l LogLevel) Check() error { return oneOf(string(l), "debug", "info", "warn", "error") }

func oneOf(value string, allowed ...string) error {
	if !slices.Contains(allowed, value) {
		return errors.New("must be one of " + strings.Join(allowed, ", "))
	}
	return nil
}

func defaultDataDir() (string, error) {
	var base string
	var err error
	switch xdg := os.Getenv("XDG_DATA_HOME"); {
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
		return "", fmt.Errorf("finding the data folder: %w; name one with --data-dir", err)
	}
	return filepath.Join(base, "Driftlands"), nil
}
