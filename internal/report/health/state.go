package health

import (
	"driftlands/internal/backup"
	"driftlands/internal/net/internet"
	"driftlands/internal/store/activity"
	"driftlands/internal/worlds"
)

// A State is what the checks look at. It is gathered several times a second, so each field must be cheap to read.
type State struct {
	Ticking         bool  `json:"ticking" show:"readonly"`
	ClockBehindSecs int64 `json:"clockBehindSecs" show:"readonly"` // how far the machine's clock is behind the world's

	SaveHealthy  bool   `json:"saveHealthy" show:"readonly"`
	SaveProblem  string `json:"saveProblem"`
	LastSavedT   int64  `json:"lastSavedT" show:"readonly"`
	UnsavedMs    int64  `json:"unsavedMs" show:"readonly"`
	LoadedBackup string `json:"loadedBackup"` // its path, if the start could not use save.json

	History        worlds.HistoryHealth `json:"history" show:"readonly"`
	Backup         backup.Health        `json:"backup" show:"readonly"`
	Activity       activity.Health      `json:"activity" show:"readonly"`
	Internet       internet.Health      `json:"internet"`
	WebhookProblem string               `json:"webhookProblem"`

	StartWarnings  []worlds.Warning `json:"-"`
	FileWarnings   []string         `json:"-"`
	ScriptFailures []string         `json:"-"`
	// NewURL is the server's address for a while after that has changed, and otherwise "".
	NewURL string `json:"-"`
	// LockedOut names the players and co-hosts who, during that while, need a link of their own.
	LockedOut []string `json:"-"`
}
