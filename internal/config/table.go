package config

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"driftlands/internal/base/jsonfile"
)

// A Setting is a row of the table of settings: a struct field with these tags.
//
//	json      the key, from which a setting of Host also gets its flag and its variable
//	default   the value when none is given, if that is not the zero value
//	min, max  the range of a number
//	is        its properties, separated by spaces
//	help      one line; <word> names the flag's value, and "(default: ...)" describes a default in words
type Setting struct {
	Key   string
	field reflect.StructField
}

// A Property is a word in a setting's "is" tag.
type Property string

// The properties.
const (
	Global   Property = "global"   // every command has the flag
	NonEmpty Property = "nonempty" // an empty flag is refused, as it is most likely an unset shell variable

	secret    Property = "secret"    // config show hides the value
	restart   Property = "restart"   // a reload keeps the old value
	process   Property = "process"   // only a new process applies a change
	localPath Property = "path"      // a path to read, which in host.json starts from the config folder
	travels   Property = "travels"   // archives have this key of Host, as they have all keys of the other files
	selector  Property = "selector"  // it selects the world or the packs, which a restore brings along
	retention Property = "retention" // it says how much to keep, so a restore never lowers it
)

// HostSettings are the rows of Host.
var HostSettings = tableOf(reflect.TypeFor[Host]())

func tableOf(t reflect.Type) (table []Setting) {
	for field := range t.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		table = append(table, Setting{key, field})
	}
	return table
}

// hostSetting returns the row of Host that has this key, or a row without properties.
func hostSetting(key string) Setting {
	for _, setting := range HostSettings {
		if setting.Key == key {
			return setting
		}
	}
	return Setting{}
}

// Is reports whether the setting has a property.
func (s Setting) Is(property Property) bool {
	return slices.Contains(strings.Fields(s.field.Tag.Get("is")), string(property))
}

// IsSwitch reports whether the flag takes no value.
func (s Setting) IsSwitch() bool { return s.field.Type.Kind() == reflect.Bool }

// IsRepeated reports whether the flag is given once for each value. Other lists have commas, which a path may contain.
func (s Setting) IsRepeated() bool { return s.Is(localPath) && s.field.Type.Kind() == reflect.Slice }

var capital = regexp.MustCompile(`[A-Z]`)

// Flag returns the flag's name: public-url for the key publicUrl.
func (s Setting) Flag() string { return strings.ToLower(capital.ReplaceAllString(s.Key, "-$0")) }

// Usage returns the help with the limit and the default. The name of the value is in backquotes, as cobra expects.
func (s Setting) Usage() string {
	usage := strings.NewReplacer("<", "`", ">", "`").Replace(s.field.Tag.Get("help"))
	if limit, ok := s.field.Tag.Lookup("max"); ok {
		usage += ", up to " + limit
	}
	if value, ok := s.field.Tag.Lookup("default"); ok && !strings.Contains(usage, "(default: ") {
		usage += " (default " + value + ")"
	}
	return usage
}

// in returns the setting's field in the struct that settings points to.
func (s Setting) in(settings any) reflect.Value {
	return reflect.ValueOf(settings).Elem().FieldByIndex(s.field.Index)
}

// defaultsOf returns a struct of settings with the values of its default tags.
func defaultsOf[S any]() (settings S) {
	values := map[string]string{}
	for _, setting := range tableOf(reflect.TypeFor[S]()) {
		if value, ok := setting.field.Tag.Lookup("default"); ok {
			values[setting.Key] = value
		}
	}
	if err := jsonfile.Overlay(jsonfile.Encode(values), &settings); err != nil {
		panic(err)
	}
	return settings
}

// HideSecrets replaces each secret with a placeholder. The placeholder is not a valid value,
// so it is refused if someone pastes it into a settings file.
func (h *Host) HideSecrets() {
	for _, setting := range HostSettings {
		if value := setting.in(h); setting.Is(secret) && !value.IsZero() {
			value.SetString("***")
		}
	}
}

// KeepUntilRestart sets the settings that a reload cannot change back
// to those that the server is running with, and returns the keys of those that differed.
func (h *Host) KeepUntilRestart(running Host) (keys []string) {
	// With a certificate or a router, a new public URL would lead to what is not served yet.
	reachesOut := h.ReachesOut() || running.ReachesOut()
	return h.keep(running, func(s Setting) bool { return s.Is(restart) || s.Key == "publicUrl" && reachesOut })
}

// KeepUntilNewProcess is the same for the settings that only a new process can change.
func (h *Host) KeepUntilNewProcess(running Host) (keys []string) {
	return h.keep(running, func(s Setting) bool { return s.Is(process) })
}

func (h *Host) keep(running Host, isKept func(Setting) bool) (keys []string) {
	for _, setting := range HostSettings {
		wanted, present := setting.in(h), setting.in(&running)
		if isKept(setting) && !reflect.DeepEqual(wanted.Interface(), present.Interface()) {
			wanted.Set(present)
			keys = append(keys, setting.Key)
		}
	}
	return keys
}

// KeepAtLeast raises each setting that keeps less than the other's.
func (s *Save) KeepAtLeast(other Save) {
	for _, setting := range tableOf(reflect.TypeFor[Save]()) {
		if value := setting.in(s); setting.Is(retention) {
			value.SetInt(max(value.Int(), setting.in(&other).Int()))
		}
	}
}
