package admin

import (
	"fmt"

	"driftlands/internal/backup"
)

// A Problem is something that needs the operator's attention.
type Problem struct {
	Check  string `json:"check" show:"cohost"` // a fixed name, for scripts
	Text   string `json:"text" show:"cohost"`
	Advice string `json:"advice" show:"cohost"`
}

// A Notice is something that the operator should know, and may have chosen. It does not fail `status --check`.
type Notice = Problem

// The checks that give notices.
const (
	BackupsOffCheck  = "backupsOff"
	MissingPackCheck = "missingPack"
)

// maxClockBehindSecs lets an ordinary correction of the clock pass.
const maxClockBehindSecs = 60

type check struct {
	name   string
	find   func(Status) string // what it has found, or ""
	advice string
}

// checks are what `status --check` looks at, the most urgent first. To add one, add a row.
var checks = []check{
	{
		name:   "saving",
		find:   func(s Status) string { return when(!s.SaveHealthy, "saves are failing: "+s.SaveProblem) },
		advice: "fix the cause and keep the server running; it has the only copy of the newest play, and retries by itself",
	},
	{
		name:   "ticking",
		find:   func(s Status) string { return when(!s.Ticking, "the game has stalled") },
		advice: "see whether the machine is overloaded, and otherwise restart the server",
	},
	{
		name: "loadedBackup",
		find: func(s Status) string {
			return when(s.LoadedBackup != "", "the save was damaged, so this run began from "+s.LoadedBackup)
		},
		advice: "check the disk and run `driftlandsd world verify`; a restart clears this",
	},
	{
		name: "backup",
		find: func(s Status) string {
			return when(s.Backup.Problem != "", "backups are failing: "+s.Backup.Problem)
		},
		advice: "fix the cause; the server retries by itself",
	},
	{
		name:   "backupDiverged",
		find:   func(s Status) string { return s.Backup.Diverged },
		advice: backup.DivergedAdvice,
	},
	{
		name: "history",
		find: func(s Status) string {
			return when(s.History.Problem != "", "snapshots are failing: "+s.History.Problem)
		},
		advice: "fix the cause; the server retries by itself",
	},
	{
		name: "activity",
		find: func(s Status) string {
			return when(s.Activity.Problem != "", "the activity log is failing: "+s.Activity.Problem)
		},
		advice: "fix the cause; the server retries by itself",
	},
	{
		name: "historyLost",
		find: func(s Status) string {
			return when(s.History.Lost != "", "the history lost its snapshots: "+s.History.Lost)
		},
		advice: "if you have a copy of the history, stop the server and put it back; a restart clears this",
	},
	{
		name: "activityLost",
		find: func(s Status) string {
			return when(s.Activity.Lost != "", "the activity log lost its entries: "+s.Activity.Lost)
		},
		advice: "check the disk; earlier actions can no longer be undone, and a restart clears this",
	},
	{
		name: "clock",
		find: func(s Status) string {
			text := fmt.Sprintf("the tide stands still, because this machine's clock is %d s behind the world's",
				s.ClockBehindSecs)
			return when(s.ClockBehindSecs > maxClockBehindSecs, text)
		},
		advice: "set the machine's clock; if the world's is the wrong one, stop the server and run `driftlandsd world reset-clock`",
	},
	{
		name: "webhook",
		find: func(s Status) string {
			return when(s.WebhookProblem != "", "the webhook is failing: "+s.WebhookProblem)
		},
		advice: "check the webhook setting; the next post that succeeds clears this",
	},
}

// noticeChecks are the checks that give a Notice.
var noticeChecks = []check{
	{
		name:   BackupsOffCheck,
		find:   func(s Status) string { return when(s.Backup.Place == "", "backups are off") },
		advice: "turn them on with --backup-to",
	},
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// Check returns the problems that a status shows.
func (s Status) Check() []Problem { return s.run(checks) }

func (s Status) run(checks []check) (found []Problem) {
	for _, check := range checks {
		if text := check.find(s); text != "" {
			found = append(found, Problem{check.name, text, check.advice})
		}
	}
	return found
}
