package config

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"driftlands/internal/base/jsonfile"
)

func TestEverySettingHasHelpAndOnlyKnownProperties(t *testing.T) {
	known := []Property{Global, NonEmpty, secret, restart, process, localPath, travels, selector, retention}
	for _, file := range settingsFiles {
		for _, setting := range tableOf(file.fields) {
			if setting.field.Tag.Get("help") == "" {
				t.Errorf("%s has no help", setting.Key)
			}
			for word := range strings.FieldsSeq(setting.field.Tag.Get("is")) {
				if !slices.Contains(known, Property(word)) {
					t.Errorf("%s has the unknown property %q", setting.Key, word)
				}
			}
		}
	}
}

func TestAReloadKeepsWhatOnlyARestartCanChange(t *testing.T) {
	running := Defaults().Host
	wanted := running
	check(t, jsonfile.Overlay(everyKey(), &wanted))
	kept := wanted.KeepUntilRestart(running)
	want := strings.Fields("dataDir store standby world listen logFormat publicUrl tlsCert tlsKey https openRouter " +
		"acmeEmail acmeDirectory adminListen adminToken")
	if !slices.Equal(kept, want) || wanted.Listen != running.Listen || wanted.MaxPlayers != 5 {
		t.Errorf("it keeps %s, and gives %+v", kept, wanted)
	}

	wanted = running
	wanted.PublicURL = "https://game.example"
	if kept := wanted.KeepUntilRestart(running); kept != nil {
		t.Errorf("without a certificate or a router, it keeps %s", kept)
	}
}

func TestHidingTheSecretsLeavesTheOtherSettings(t *testing.T) {
	var host Host
	check(t, jsonfile.Overlay(everyKey(), &host))
	want := host
	want.Store, want.Invite, want.AdminToken, want.Webhook = "***", "***", "***", "***"
	host.HideSecrets()
	if !reflect.DeepEqual(host, want) {
		t.Errorf("got %+v", host)
	}
}
