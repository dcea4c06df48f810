package access

import (
	"testing"

	"driftlands/internal/base/disk/disktest"
)

func TestChatThatLeavesTheGameHasNoInviteOrKey(t *testing.T) {
	l := open(t, disktest.New(), "")
	for text, hidden := range map[string]string{
		"use " + newCode() + "!":                     "use [hidden]!",
		returnPrefix + newCode():                     "RETURN-[hidden]",
		addCoHost(t, l, "Kim", now):                  "[hidden]",
		"say open sesame":                            "say [hidden]",
		"https://a.example/#invite=open%20sesame ok": "https://a.example/[hidden] ok",
		"https://a.example/host/#key=abc":            "https://a.example/host/[hidden]",
		"MEET AT THE EASTERN PIER, #1":               "MEET AT THE EASTERN PIER, #1",
	} {
		if got := HideSecrets(text, "open sesame"); got != hidden {
			t.Errorf("%q becomes %q", text, got)
		}
	}
	if got := HideSecrets("hello", ""); got != "hello" {
		t.Errorf("without a standing invite: %q", got)
	}
}
