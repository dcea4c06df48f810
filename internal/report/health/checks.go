package health

import (
	"fmt"
	"strings"
	"time"

	"driftlands/internal/backup"
	"driftlands/internal/base/display"
	"driftlands/internal/net/internet"
	"driftlands/internal/report/webhook"
	"driftlands/internal/table"
)

const (
	// maxClockBehindSecs lets an ordinary correction of the clock pass.
	maxClockBehindSecs = 60

	retriesByItself = "fix the cause; the server retries by itself"
	runStatus       = " and the host should run driftlandsd status"
	someWarning     = "the server has a warning for the host"
)

// Checks has the most urgent first. To add a check, add a row.
var Checks = []Check{
	{
		Name:   "running",
		Public: "no server answers",
		Advice: "start the server; its log says why it stopped",
	},
	{
		Name:   "saving",
		Label:  "Saving",
		Public: "saves are failing",
		Advice: "fix the cause and keep the server running; it has the only copy of the newest play, and retries by itself",
		find:   func(s State) []detail { return because(s.SaveProblem) },
		Alarm: Alarm{
			Begins: webhook.Event{Kind: "saveFailing", Sentence: "saves are failing" + runStatus},
			Ends:   webhook.Event{Kind: "saveRecovered", Sentence: "saves are working again"},
		},
	},
	{
		Name:   "ticking",
		Public: "the game has stalled",
		Advice: "see whether the machine is overloaded, and otherwise restart the server",
		find:   func(s State) []detail { return when(!s.Ticking, detail{}) },
	},
	{
		Name:   "loadedBackup",
		Public: "the save was damaged, so this run began from an earlier one",
		Advice: "check the disk and run `driftlandsd world verify`; a restart clears this",
		find: func(s State) []detail {
			return when(s.LoadedBackup != "", detail{text: "the save was damaged, so this run began from " + s.LoadedBackup})
		},
		Alarm: Alarm{Begins: webhook.Event{Kind: "backupLoaded", Sentence: "the save was damaged so a backup was loaded"}},
	},
	{
		Name:   "backup",
		Label:  "Backups",
		Public: "backups are failing",
		Advice: retriesByItself,
		find:   func(s State) []detail { return because(s.Backup.Problem) },
		Alarm: Alarm{
			Begins:    webhook.Event{Kind: "backupFailing", Sentence: "backups are failing" + runStatus},
			Ends:      webhook.Event{Kind: "backupRecovered", Sentence: "backups are working again"},
			logging:   asError,
			isPending: func(s State) bool { return s.Backup.LastSentT == 0 },
		},
	},
	{
		Name:   "backupDiverged",
		Public: "the backups hold play that this world lacks",
		Advice: backup.DivergedAdvice,
		find:   func(s State) []detail { return when(s.Backup.Diverged != "", detail{text: s.Backup.Diverged}) },
		Alarm: Alarm{
			Begins:  webhook.Event{Kind: "backupDiverged", Sentence: "the backups hold play that this world lacks" + runStatus},
			logging: asHourlyWarning,
		},
	},
	{
		Name:   "history",
		Label:  "History",
		Public: "snapshots are failing",
		Advice: retriesByItself,
		find:   func(s State) []detail { return because(s.History.Problem) },
	},
	{
		Name:   "activity",
		Label:  "Activity",
		Public: "the activity log is failing",
		Advice: retriesByItself,
		find:   func(s State) []detail { return because(s.Activity.Problem) },
	},
	{
		Name:   "historyLost",
		Public: "the history lost its snapshots",
		Advice: "if you have a copy of the history, stop the server and put it back; a restart clears this",
		find:   func(s State) []detail { return because(s.History.Lost) },
	},
	{
		Name:   "activityLost",
		Public: "the activity log lost its entries",
		Advice: "check the disk; earlier actions can no longer be undone, and a restart clears this",
		find:   func(s State) []detail { return because(s.Activity.Lost) },
	},
	{
		Name:   "clock",
		Public: "the tide stands still, because the server's clock is behind",
		Advice: "set the machine's clock; if the world's is the wrong one, stop the server and run `driftlandsd world reset-clock`",
		find: func(s State) []detail {
			text := fmt.Sprintf("the tide stands still, because this machine's clock is %d s behind the world's", s.ClockBehindSecs)
			return when(s.ClockBehindSecs > maxClockBehindSecs, detail{text: text})
		},
	},
	{
		Name:   "webhook",
		Label:  "Webhook",
		Public: "the webhook is failing",
		Advice: "check the webhook setting; the next post that succeeds clears this",
		find:   func(s State) []detail { return because(s.WebhookProblem) },
	},
	{
		Name:   "router",
		Label:  "Router",
		Public: "the router's port is not open",
		find:   func(s State) []detail { return fromInternet(s.Internet.Router) },
		Alarm: internetAlarm(
			webhook.Event{Kind: "routerFailing", Sentence: "the router's port is not open"},
			webhook.Event{Kind: "routerRecovered", Sentence: "the router's port is open again"}),
	},
	{
		Name:   "tunnel",
		Label:  "Tunnel",
		Public: "the tunnel is not open",
		find:   func(s State) []detail { return fromInternet(s.Internet.TunnelProblem) },
		Alarm: internetAlarm(
			webhook.Event{Kind: "tunnelFailing", Sentence: "the tunnel is not open"},
			webhook.Event{Kind: "tunnelRecovered", Sentence: "the tunnel is open again"}),
	},
	{
		Name:   "certificate",
		Label:  "HTTPS",
		Public: "the server cannot get a certificate",
		find:   func(s State) []detail { return fromInternet(s.Internet.Certificate) },
		Alarm: internetAlarm(
			webhook.Event{Kind: "certificateFailing", Sentence: "there is a problem with HTTPS"},
			webhook.Event{Kind: "certificateRecovered", Sentence: "the certificate is up to date again"}),
	},
	{
		Name:   "certificateEnding",
		Public: "the certificate is near its end",
		find:   func(s State) []detail { return fromInternet(s.Internet.CertificateEnding) },
		Alarm:  internetAlarm(webhook.Event{Kind: "certificateEnding", Sentence: "HTTPS is about to stop working"}, webhook.Event{}),
	},
	{
		Name:   "internetPending",
		Public: "friends may not be able to join yet, because the router, the certificate authority or the tunnel has yet to answer",
		Advice: "check again in a minute",
		find:   awaitedAnswer,
	},
	{
		Name:   "addressChanged",
		Public: "the server's address has changed, and some players or co-hosts need a link of their own",
		Advice: "make those links on the owner's page; `driftlandsd invite list` has the commands",
		find: func(s State) []detail {
			text := "since the address changed, these need a link of their own: " + display.Text(strings.Join(s.LockedOut, ", "))
			return when(len(s.LockedOut) > 0, detail{text: text})
		},
	},
	{
		Name:   "start",
		Public: someWarning,
		find:   func(s State) []detail { return startWarnings(s, false) },
	},
	{
		Name:   "files",
		Public: someWarning,
		Advice: "see Troubleshoot in the manual; delete a kept file once you do not need it, and restart",
		find:   func(s State) []detail { return eachOf(s.FileWarnings) },
	},
	{
		Name:   "scripts",
		Public: "a pack's script has failed",
		Advice: "tell the pack's author, or remove the pack; the game goes on, and a reload clears this",
		find:   func(s State) []detail { return eachOf(s.ScriptFailures) },
	},
	{
		Name:   "settings",
		Public: "the settings, the content or a pack have a mistake",
		Advice: "fix that, or the next start will fail",
	},
	{
		Name:   "backupsOff",
		Level:  Notice,
		Public: "backups are off",
		Advice: "turn them on with --backup-to",
		find:   func(s State) []detail { return when(s.Backup.Place == "", detail{}) },
	},
	{
		Name:   "newAddress",
		Level:  Notice,
		Public: "the server's address has changed, so everyone needs the new link",
		Advice: internet.ChangeAdvice,
		find: func(s State) []detail {
			return when(s.NewURL != "", detail{text: internet.ChangeText(s.Internet.FormerURL, s.NewURL)})
		},
	},
	{
		Name:   "missingPack",
		Level:  Notice,
		Public: "a content pack that this world has used is missing",
		find:   func(s State) []detail { return startWarnings(s, true) },
	},
}

func fromInternet(p internet.Problem) []detail {
	return when(p.Text != "", detail{text: p.Text, advice: p.Advice})
}

func internetAlarm(begins, ends webhook.Event) Alarm {
	return Alarm{
		Begins:      begins,
		Ends:        ends,
		PostsDetail: true,
		logging:     asError,
		isPending:   func(s State) bool { return s.Internet.IsPending },
	}
}

// awaitedAnswer finds the first answer that friends are still waiting for.
func awaitedAnswer(s State) []detail {
	switch h := s.Internet; {
	case !h.IsPending:
	case h.Tunnel != "":
		return []detail{{text: "the tunnel is still being opened, so friends on the internet cannot join yet"}}
	case h.OpenRouter && h.RouterPort == 0 && h.Router.Text == "":
		return []detail{{text: "the router is still being asked for the port, so friends on the internet may not be able to join yet"}}
	case h.HTTPS && h.CertificateEndsT < time.Now().Unix():
		return []detail{{text: "the certificate is still being ordered, so nobody can join yet"}}
	}
	return nil
}

// startWarnings finds the warnings that ask the operator to act: either those about missing packs, or all others.
func startWarnings(s State, aboutPacks bool) (found []detail) {
	for _, w := range s.StartWarnings {
		if w.Advice != "" && (w.Finding == table.MissingPack) == aboutPacks {
			found = append(found, detail{text: w.Text, advice: w.Advice})
		}
	}
	return found
}
