// Package admin has the operator's commands, the HTTP API that serves them, and the client of that API.
//
// Each command runs the same function on a served world and on a stopped one. On a server it runs on
// the request's goroutine, and reaches the world only through views and the drain.
package admin

import (
	"context"
	"net/http"
	"reflect"
	"strings"
)

// The commands. A declaration here gives a command its route, its lock, its saving and its audit entry.
// Its comment is the route's description in docs/reference/api.md.
var (
	// GetStatus says how the server is doing. `tick` covers the last minute, and `backup.place` is "" while backups are off.
	// A co-host gets "" there too, as for any field that is not marked for them, and should read `problems` and `notices`.
	GetStatus = declare(Spec{Name: "status", Route: "GET /status", NeedsServer: true, Role: ReadOnly}, (*call).status)
	// StreamEvents stays open, and sends [events](metrics.md#the-event-stream) as `text/event-stream`.
	// The answer below is the `data` of each.
	StreamEvents = declareRaw[Empty, Event](Spec{Route: "GET /events", NeedsServer: true, Role: ReadOnly}, serveEvents)
	// GetTide lists the docked and coming lands.
	GetTide = declare(Spec{Name: "tide", Route: "GET /tide", Role: Operator}, (*call).tide)
	// Say sends up to 500 characters to everyone's chat.
	Say = declare(Spec{Name: "say", Route: "POST /say", NeedsServer: true, Role: CoHost}, (*call).say)
	// Save returns once everything so far is on disk, or fails after the stop timeout.
	Save = declare(Spec{Name: "save", Route: "POST /save", NeedsServer: true, Role: Operator}, (*call).save)
	// Stop saves and stops the server. With one of its fields, and no more, it only plans or calls off a stop.
	Stop = declare(Spec{Name: "stop", Route: "POST /stop", NeedsServer: true, Role: Operator}, (*call).stop)
	// Reload reads the settings, the content and the packs again, and returns when the new run is serving.
	// `packs` has those that differ. `change` is `added`, `removed`, `changed`, or `configured` if only a pack's settings differ.
	Reload = declare(Spec{Name: "reload", Route: "POST /reload", NeedsServer: true, Role: Operator}, (*call).reload)

	// ListSettings lists every setting, those of packs as `PREFIX.NAME`. `value` is as one would type it, and "" for a secret.
	ListSettings = declare(Spec{Route: "GET /settings", NeedsServer: true, Role: Operator}, (*call).listSettings)
	// ChangeSettings checks a change to one file's settings, writes it, applies it and tries it, or else rolls it back.
	// The values in `set` are strings. The answer is that of a reload, and may take over a minute.
	ChangeSettings = declare(Spec{Route: "POST /settings", NeedsServer: true, Role: Operator}, (*call).changeSettings)
	// GetOwnerLink makes a link to the owner's page, which works once within ten minutes.
	GetOwnerLink = declare(Spec{Name: "owner", Route: "POST /owner-link", IsQuery: true, NeedsServer: true, Role: Operator}, (*call).ownerLink)

	// ListPlayers lists everyone who has joined, and by which invite.
	ListPlayers = declare(Spec{Name: "players", Route: "GET /players", Role: CoHost}, (*call).listPlayers)
	// Kick disconnects a player, who may come back at once.
	Kick = declare(Spec{Name: "kick", Route: "POST /kick", NeedsServer: true, Role: CoHost}, (*call).kick)
	// Ban keeps a player out, and closes the invite that they came by unless `keepInvite` is set.
	// Without `forSecs`, it holds until it is lifted. The player is told the `reason`, of up to 200 characters.
	Ban = declare(Spec{Name: "ban", Route: "POST /ban", ChangesAccess: true, Role: CoHost}, (*call).ban)
	// Unban lets a banned player back in.
	Unban = declare(Spec{Name: "unban", Route: "POST /unban", ChangesAccess: true, Role: CoHost}, (*call).unban)
	// Mute keeps a player from chatting. Without `forSecs`, it holds until it is lifted.
	Mute = declare(Spec{Name: "mute", Route: "POST /mute", ChangesAccess: true, Role: CoHost}, (*call).mute)
	// Unmute lets a muted player chat again.
	Unmute = declare(Spec{Name: "unmute", Route: "POST /unmute", ChangesAccess: true, Role: CoHost}, (*call).unmute)
	// Give puts items in a player's bag, all or none. The answer has the player's key and the item's id.
	Give = declare(Spec{Name: "give", Route: "POST /give", ChangesWorld: true, Role: Operator}, (*call).give)
	// ListScriptCommands lists the commands that packs have added for the operator.
	ListScriptCommands = declare(Spec{Route: "GET /commands", NeedsServer: true, Role: CoHost}, (*call).listScriptCommands)
	// RunScriptCommand runs one of those. `text` has up to 500 characters, and `output` is what the script printed.
	RunScriptCommand = declare(
		Spec{Name: "run", Route: "POST /run", NeedsServer: true, ChangesWorld: true, Role: CoHost}, (*call).runScriptCommand)

	// ListInvites lists the invites. `state` is `open`, `spent`, `expired`, `revoked` or `replaced`.
	// With `codeHidden`, the invite came from an archive: `link` is "", and `code` serves only to revoke it.
	// A co-host does not see the code of a return link that someone else made.
	ListInvites = declare(Spec{Name: "invite list", Route: "GET /invites", Role: CoHost}, (*call).listInvites)
	// CreateInvite makes an invite or, with `player`, a return link.
	CreateInvite = declare(
		Spec{Name: "invite create", Route: "POST /invites", ChangesAccess: true, Role: CoHost}, (*call).createInvite)
	// RevokeInvite closes an invite, given its code or id. The answer has the `players` whom it let in.
	RevokeInvite = declare(
		Spec{Name: "invite revoke", Route: "POST /invites/revoke", ChangesAccess: true, Role: CoHost},
		(*call).revokeInvite)
	// InviteAllPlayers makes a return link for each player who is not banned.
	InviteAllPlayers = declare(
		Spec{Name: "invite create --all-players", Route: "POST /invites/all-players", ChangesAccess: true, Role: Operator},
		(*call).inviteAllPlayers)

	// ListActivity lists the newest entries of the activity log, oldest first. `x` and `y` go together.
	// `chat` selects only chat if it is true, and all but chat if it is false.
	ListActivity = declare(Spec{Name: "activity", Route: "GET /activity", Role: CoHost}, (*call).listActivity)
	// PreviewUndo says what an undo would do, and changes nothing.
	PreviewUndo = declare(Spec{Name: "undo --dry-run", Route: "POST /undo/preview", IsQuery: true, Role: CoHost}, (*call).previewUndo)
	// Undo takes back what one player did, in one tick. `changes` and `skipped` are sentences, and a later undo tries what was skipped.
	// `rebuilt` and `removed` are tiles, and `created` counts by id the items that are created again.
	Undo = declare(Spec{Name: "undo", Route: "POST /undo", ChangesWorld: true, Role: CoHost}, (*call).undo)

	// AddCoHost makes a co-host. No other answer has the co-host's key.
	// `link` opens the host page. With `readOnly`, it is the address of the events, and does not hold the key.
	AddCoHost = declare(Spec{Name: "cohost add", Route: "POST /cohosts", ChangesAccess: true, Role: Operator}, (*call).addCoHost)
	// ListCoHosts lists the co-hosts.
	ListCoHosts = declare(Spec{Name: "cohost list", Route: "GET /cohosts", Role: Operator}, (*call).listCoHosts)
	// RemoveCoHost ends a co-host's key and their event streams.
	// `relinked` has the characters for which they made a return link that may have been used.
	RemoveCoHost = declare(
		Spec{Name: "cohost remove", Route: "POST /cohosts/remove", ChangesAccess: true, Role: Operator}, (*call).removeCoHost)
)

// The commands without a Name. The command line works on the store itself, and asks a server only for these parts.
var (
	// BeginBackup returns the lineage of a new archive. `backup create` and `backup keep` ask for it,
	// and write the archive themselves.
	BeginBackup = declare(Spec{Route: "POST /backups/begin", NeedsServer: true, Role: Operator}, (*call).beginBackup)
	// GetHomeMap draws home. `png` is in base64, and the origin is the pixel of the tile 0,0.
	GetHomeMap = declare(Spec{Route: "GET /activity/map", NeedsServer: true, Role: CoHost}, (*call).homeMap)

	// ListSnapshots lists the snapshots, newest first.
	ListSnapshots = declare(Spec{Route: "GET /snapshots", NeedsServer: true, Role: CoHost}, (*call).listSnapshots)
	// ViewSnapshot says what restoring a snapshot would change, with a picture of home as it was.
	ViewSnapshot = declare(Spec{Route: "GET /snapshots/view", NeedsServer: true, Role: CoHost}, (*call).viewSnapshot)
	// CreateSnapshot makes a snapshot that is never pruned.
	CreateSnapshot = declare(Spec{Route: "POST /snapshots", NeedsServer: true, Role: CoHost}, (*call).createSnapshot)
	// RestoreSnapshot restores a snapshot, after a countdown of `inSecs`. Closing the connection before then cancels it.
	// With `detach`, the answer comes when the countdown begins, and the activity log has the outcome.
	RestoreSnapshot = declare(
		Spec{Route: "POST /snapshots/restore", NeedsServer: true, Role: CoHost}, (*call).restoreSnapshot)
	// CancelRestore calls off the `countdown` in the status, whoever began it. It fails once the restore has begun.
	CancelRestore = declare(
		Spec{Route: "POST /snapshots/restore/cancel", NeedsServer: true, Role: CoHost}, (*call).cancelRestore)
)

// The commands of the owner's page alone, which may change in any release.
var (
	// GetLog returns the last lines of the server's log.
	GetLog = declare(Spec{Route: "GET /log", NeedsServer: true, Role: Owner}, (*call).recentLog)
	// ListFolder lists a folder of the server's machine or, without `path`, the usual ones.
	ListFolder = declare(Spec{Route: "GET /folders", NeedsServer: true, Role: Owner}, (*call).listFolder)
	// MakeBackupFolder makes a folder for backups in `path`.
	MakeBackupFolder = declare(Spec{Route: "POST /folders", IsQuery: true, NeedsServer: true, Role: Owner}, (*call).makeBackupFolder)
	// ListArchives lists the newest archives in a place, or the one that `from` names.
	ListArchives = declare(Spec{Route: "GET /backups", NeedsServer: true, Role: Owner}, (*call).listArchives)
	// DownloadArchive answers with a new full archive, as a zip file.
	DownloadArchive = declareRaw[Empty, Empty](Spec{Route: "POST /backups/download", NeedsServer: true, Role: Owner}, serveDownload)
	// RestoreArchive stops the world, restores an archive over it, and serves it again.
	RestoreArchive = declare(Spec{Route: "POST /backups/restore", NeedsServer: true, Role: Owner}, (*call).restoreArchive)
	// ListPacks lists the packs in use.
	ListPacks = declare(Spec{Route: "GET /packs", NeedsServer: true, Role: Owner}, (*call).listPacks)
	// AddPack installs the zip file in its body. If the answer has a `doubt`, nothing was done; add `?confirmed` then.
	AddPack = declareRaw[Empty, PackResult](Spec{Route: "POST /packs", NeedsServer: true, Role: Owner}, serveUpload)
	// RemovePack takes a pack out of use, with the same kind of answer.
	RemovePack = declare(Spec{Route: "POST /packs/remove", NeedsServer: true, Role: Owner}, (*call).removePack)
)

// The commands without a Route. The command line shows a plan and asks first, and their request is that plan.
var (
	CreateStoredSnapshot  = declare(Spec{Name: "snapshot create"}, (*call).createStoredSnapshot)
	PinSnapshot           = declare(Spec{Name: "snapshot pin"}, (*call).pinSnapshot)
	DeleteSnapshot        = declare(Spec{Name: "snapshot delete"}, (*call).deleteSnapshot)
	RestoreStoredSnapshot = declare(Spec{Name: "snapshot restore", ChangesWorld: true}, (*call).restoreStoredSnapshot)

	RenameWorld  = declare(Spec{Name: "world rename", ChangesWorld: true}, (*call).renameWorld)
	MigrateWorld = declare(Spec{Name: "world migrate", ChangesWorld: true}, (*call).migrateWorld)
	ResetClock   = declare(Spec{Name: "world reset-clock", ChangesWorld: true}, (*call).resetClock)

	KeepBackups   = declare(Spec{Name: "backup keep"}, (*call).keepBackups)
	RestoreBackup = declare(Spec{Name: "backup restore"}, (*call).restoreBackup)
)

// A Spec says what a command is called and what it needs.
type Spec struct {
	Name  string // on the command line, if it is there by itself
	Route string // the HTTP method and path, or "" for a command that works on the store and asks no server
	Role  Role   // the least role that may use the route
	// NeedsServer is for a command that makes no sense on a stopped world.
	NeedsServer bool
	// These say what is saved before the command reports success. Offline, either makes it take the world's lock.
	// A command without a Route writes the save itself.
	ChangesWorld, ChangesAccess bool
	// IsQuery is for a command that only reads, though its method is not GET.
	IsQuery bool
	// Request and Answer are set by declare.
	Request, Answer reflect.Type

	handler func(http.ResponseWriter, *http.Request, *Service, Caller)
}

// IsAudited reports whether each run of the command is logged.
func (s Spec) IsAudited() bool { return !s.IsQuery && !strings.HasPrefix(s.Route, "GET ") }

// Changes reports whether the command changes the save or the access list.
func (s Spec) Changes() bool { return s.ChangesWorld || s.ChangesAccess }

// A Command is something that an operator can ask of a world.
type Command[Request, Result any] struct {
	Spec
	handle func(*call, context.Context, Request) (Result, error)
}

// Empty is the request of a command that takes no arguments.
type Empty struct{}

// Routes lists every command that has a route.
var Routes []Spec

func declare[Request, Result any](
	spec Spec, handle func(*call, context.Context, Request) (Result, error),
) Command[Request, Result] {
	spec.Request = reflect.TypeFor[Request]()
	spec.Answer = reflect.TypeFor[Result]()
	c := Command[Request, Result]{spec, handle}
	if spec.Route != "" {
		spec.handler = c.serve
		Routes = append(Routes, spec)
	}
	return c
}

// declareRaw is for a route whose request or answer is not JSON.
func declareRaw[Request, Answer any](spec Spec, handler func(http.ResponseWriter, *http.Request, *Service, Caller)) Spec {
	spec.Request = reflect.TypeFor[Request]()
	spec.Answer = reflect.TypeFor[Answer]()
	spec.handler = handler
	Routes = append(Routes, spec)
	return spec
}
