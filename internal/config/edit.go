package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/jsonfile"
)

// A Listed is a setting with its value, as the owner's page shows it.
type Listed struct {
	Key  string `json:"key"`
	File string `json:"file"`
	Help string `json:"help"`
	// Type is boolean, integer, string or list.
	Type string `json:"type"`
	// Value is as one would type it, and "" for a secret.
	Value    string `json:"value"`
	IsSet    bool   `json:"isSet"` // to something other than its default
	IsSecret bool   `json:"isSecret"`
	// FixedBy is the flag or the variable that sets it, and so keeps the file from changing it.
	FixedBy string `json:"fixedBy,omitzero"`
	// NeedsRestart is set if a change takes effect only when the program is started again.
	NeedsRestart bool `json:"needsRestart,omitzero"`
}

var typeNames = map[reflect.Kind]string{
	reflect.Bool: "boolean", reflect.Int: "integer", reflect.Int64: "integer", reflect.String: "string", reflect.Slice: "list",
}

// List returns the settings of host.json, save.json and tide.json.
func (s Settings) List() (all []Listed) {
	defaults := Defaults()
	add := func(file string, values, defaults any) {
		for _, setting := range tableOf(reflect.TypeOf(values).Elem()) {
			value := setting.in(values)
			listed := Listed{
				Key:          setting.Key,
				File:         file,
				Help:         strings.NewReplacer("<", "", ">", "").Replace(setting.field.Tag.Get("help")),
				Type:         typeNames[value.Kind()],
				IsSet:        AsTyped(value.Interface()) != AsTyped(setting.in(defaults).Interface()),
				IsSecret:     setting.Is(secret),
				NeedsRestart: setting.Is(process),
			}
			if !listed.IsSecret {
				listed.Value = AsTyped(value.Interface())
			}
			if i := slices.IndexFunc(s.Overrides, func(o Override) bool { return o.Key == setting.Key }); i >= 0 {
				listed.FixedBy = s.Overrides[i].Source
			}
			all = append(all, listed)
		}
	}
	add(hostFile, &s.Host, &defaults.Host)
	add(saveFile, &s.Save, &defaults.Save)
	add(tideFile, &s.Tide, &defaults.Tide)
	return all
}

// AsTyped returns a setting's value as one would type it. A list has commas.
func AsTyped(value any) string {
	list := reflect.ValueOf(value)
	if list.Kind() != reflect.Slice {
		return fmt.Sprint(value)
	}
	var items []string
	for _, item := range list.Seq2() {
		items = append(items, item.String())
	}
	return strings.Join(items, ", ")
}

// AbsoluteValue makes a typed value absolute if it is a path, because in a file a path starts from the config folder.
func AbsoluteValue(key, value string) (string, error) {
	isPath := hostSetting(key).Is(localPath) && !hostSetting(key).IsRepeated() || key == "backupTo" && BackupPlace(value).Folder() != ""
	isValid := CheckLocalPath(value) == nil // if not, the check of the change names the mistake
	if !isPath || value == "" || !isValid {
		return value, nil
	}
	return filepath.Abs(value)
}

// An Edit changes one file of the config folder. One rename puts it in place, so a crash leaves the old or the new.
type Edit struct {
	Path string
	// Next are the settings as they will be.
	Next Settings

	before, after []byte // before is nil if there was no file
}

// PlanEdit reads a file as it is now, and sets some keys in a copy. It writes nothing but the config folder itself.
func (s Settings) PlanEdit(file string, keys map[string]jsontext.Value) (edit Edit, err error) {
	dir := s.configDirOrDefault()
	if err := disk.MkdirAll(disk.OS{}, dir); err != nil {
		return edit, disk.Explain(err)
	}
	edit.Path = disk.InAnyCase(filepath.Join(dir, file))
	edit.before, err = os.ReadFile(edit.Path)
	text := edit.before
	if errors.Is(err, fs.ErrNotExist) {
		text = []byte("{}")
	} else if err != nil {
		return edit, disk.Explain(err)
	}
	if edit.after, err = jsonfile.SetKeys(edit.Path, text, keys); err != nil {
		return edit, err
	}
	edited, err := new(jsonfile.Budget).NewCommented(edit.Path, edit.after)
	if err != nil {
		return edit, err
	}
	if edit.Next, err = findConfigDir(dir, s.Overrides); err != nil {
		return edit, err
	}
	edit.Next.LoadErr = jsonfile.Join(edit.Next.applyFolder(map[string]jsonfile.File{file: edited}))
	err = edit.Next.finishHost(s.Overrides)
	return edit, jsonfile.Join(edit.Next.LoadErr, err)
}

// Write puts the new file in place.
func (e Edit) Write(fsys disk.FS) error { return disk.Explain(WriteFile(fsys, e.Path, e.after)) }

// Revert puts the old file back, byte for byte.
func (e Edit) Revert(fsys disk.FS) error {
	if e.before == nil {
		return disk.Explain(fsys.Remove(e.Path))
	}
	return disk.Explain(WriteFile(fsys, e.Path, e.before))
}
