package setup

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/config"
	"driftlands/internal/game/content"
	"driftlands/internal/net/internet"
	"driftlands/internal/pack"
)

// ListSettings adds the packs' settings, as PREFIX.NAME, if the content has been loaded.
func (s Setup) ListSettings() []config.Listed {
	all := s.List()
	if s.Game == nil {
		return all
	}
	for _, p := range s.Game.Loaded {
		for name, setting := range content.Sorted(p.Settings) {
			value := p.Values[string(name)]
			fallback := slices.Clone(setting.Default)
			_ = fallback.Canonicalize() // it has been read
			all = append(all, config.Listed{
				Key:   fmt.Sprintf("%s.%s", p.Prefix, name),
				File:  pack.SettingsFile,
				Help:  string(setting.Help),
				Type:  string(setting.Type),
				Value: config.AsTyped(value),
				IsSet: string(jsonfile.Encode(value)) != string(fallback),
			})
		}
	}
	return all
}

// A Change names settings of one file. Its values are as one would type them.
type Change struct {
	Set   map[string]string `json:"set,omitzero"`
	Unset []string          `json:"unset,omitzero"`
}

// Keys lists the settings that it names.
func (c Change) Keys() []string {
	return slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(c.Unset), maps.Keys(c.Set))))
}

// PlanChange checks a change as a start would, and writes nothing.
func (s Setup) PlanChange(change Change) (config.Edit, error) {
	edit, err := s.planChange(change)
	if err != nil {
		return edit, refusePlan(err)
	}
	return edit, nil
}

func (s Setup) planChange(change Change) (edit config.Edit, err error) {
	known := map[string]config.Listed{}
	for _, setting := range s.ListSettings() {
		known[setting.Key] = setting
	}
	var file string
	values := map[string]jsontext.Value{}
	for _, key := range change.Keys() {
		setting, isKnown := known[key]
		switch {
		case !isKnown:
			return edit, fmt.Errorf("there is no setting %.64q%s", key, content.Suggest(key, known))
		case setting.FixedBy != "":
			return edit, fmt.Errorf("%s is fixed by %s, which wins over the file", key, setting.FixedBy)
		case file != "" && setting.File != file:
			return edit, fmt.Errorf("%s is in %s and not in %s, so change it by itself", key, setting.File, file)
		}
		file = setting.File
		values[key] = nil
		if text, isSet := change.Set[key]; isSet {
			if values[key], err = encodeAs(setting.Type, text); err != nil {
				return edit, fmt.Errorf("%s: %w", key, err)
			}
		}
	}
	if file == "" {
		return edit, errors.New("name a setting")
	}
	if edit, err = s.PlanEdit(file, values); err != nil {
		return edit, err
	}
	next, err := New(edit.Next)
	if err != nil {
		return edit, err
	}
	if err := next.Check(); err != nil {
		return edit, err
	}
	// A start would fail, or would create a new world, and the running server cannot try these.
	if h := next.Host; h.World != s.Host.World || h.Store != s.Host.Store || h.DataDir != s.Host.DataDir {
		if _, err := next.FindStore(); err != nil {
			return edit, fmt.Errorf("with that change, a start would not find its world: %w", err)
		}
	}
	return edit, CheckAgreement(next.Host)
}

func encodeAs(kind, text string) (jsontext.Value, error) {
	var value any = text
	var err error
	switch kind {
	case "boolean":
		if value, err = strconv.ParseBool(strings.TrimSpace(text)); err != nil {
			return nil, errors.New("must be true or false")
		}
	case "integer":
		if value, err = strconv.ParseInt(strings.TrimSpace(text), 10, 64); err != nil {
			return nil, errors.New("must be a whole number")
		}
	case "list":
		items := []string{}
		for item := range strings.SplitSeq(text, ",") {
			if item = strings.TrimSpace(item); item != "" {
				items = append(items, item)
			}
		}
		value = items
	}
	if strings.ToValidUTF8(text, "") != text {
		return nil, errors.New("must be UTF-8")
	}
	return jsonfile.Encode(value), nil
}

// CheckAgreement fails if the certificate authority's terms have yet to be accepted.
func CheckAgreement(settings config.Host) error {
	if !settings.HTTPS || settings.ACMEAgree || internet.AuthorityOf(settings).HasAgreement() {
		return nil
	}
	return SettingsError{fmt.Errorf("--https: the certificate authority needs you to accept its terms. "+
		"Read them at %s, and add --acme-agree, or run `serve` on a terminal", TermsOf(settings))}
}

// TermsOf says where the terms are, without asking the authority.
func TermsOf(settings config.Host) string {
	if settings.ACMEDirectory.IsLetsEncrypt() {
		return "https://letsencrypt.org/repository/"
	}
	return "the address that " + settings.ACMEDirectory.Value() + " names"
}
