package config

// The fields in this file, and those of tide.Settings, are the table of settings. See Setting for their tags.
// The comment above a field is for operators: it follows the help on the reference page.

// Host is host.json. Each key is the name of a flag in camelCase.
type Host struct {
	// That is `Driftlands` in `$XDG_DATA_HOME` or `~/.local/share`, in `~/Library/Application Support` on macOS, and in
	// `%LocalAppData%` on Windows. On Linux, if it does not exist and you can open `/var/lib/driftlands`, that is used.
	DataDir string `json:"dataDir,omitzero" is:"path restart process global nonempty selector" help:"the folder for worlds and settings (default: Driftlands in your data folder)"`

	Store StoreURL `json:"store,omitzero" is:"secret restart process nonempty" help:"a postgres:// <URL> of the database that holds the worlds (default: the data folder does)"`

	// Without it, `serve` exits 5. While it waits, it answers only `/healthz` and `/metrics`, and tells systemd that it
	// is ready.
	Standby bool `json:"standby,omitzero" is:"restart process" help:"while another process has the world, wait to take over"`

	// After a second world is added to a data folder, the default is the one that was in use.
	World string `json:"world,omitzero" is:"restart process nonempty selector" help:"the world's id, name or folder name (default: the only one)"`

	// The variable is a list like `PATH`.
	Pack []string `json:"pack,omitzero" is:"path global selector" help:"a content pack's <folder> or zip file; may be repeated (default: each one in packs in the data folder)"`

	Listen Address `json:"listen" default:":7780" is:"restart" help:"the <address> of the game's port; port 0 picks a free one"`

	// `serve` prints this invite. The code has at most 128 characters, and replaces the stored one, also for later
	// starts. A revoked code stays revoked.
	Invite Invite `json:"invite,omitzero" is:"secret" help:"the standing invite <code>, at least 8 characters (default: made up once, and kept)"`

	// If the limit on open files is low, the server lowers this and warns, so that saving never runs out of file
	// descriptors.
	MaxPlayers int `json:"maxPlayers" default:"32" min:"1" max:"1024" is:"travels" help:"the <number> who can be on at once"`

	// This is the total for the disk and the last backup. If saving fails, the backup gets up to 5 s more.
	// Less than `1s` counts as `1s`. Docker kills after 10 s.
	StopTimeout Duration `json:"stopTimeout" default:"8s" is:"travels" help:"the <time> that a stop waits for the final flush"`

	// Elsewhere, the default is `json`.
	LogFormat LogFormat `json:"logFormat,omitzero" is:"restart process travels" help:"console or json (default: console on a terminal)"`

	// `debug` also lists each finding of the load.
	LogLevel LogLevel `json:"logLevel" default:"info" is:"travels" help:"debug, info, warn or error"`

	// To turn it off, set it to `false`, or give `--homestead=false`. What players have made with it is kept.
	Homestead bool `json:"homestead" default:"true" is:"global travels" help:"play with the built-in pack of doors, locks, crops and a goal"`

	// The packs' content stays, and their saved state is kept unread. No guard protects anything meanwhile.
	NoScripts bool `json:"noScripts,omitzero" help:"run none of the packs' scripts"`

	// `serve` warns if its port differs from `--listen` and no setting suggests a proxy. With `https` or `openRouter`,
	// a change needs a restart.
	PublicURL PublicURL `json:"publicUrl,omitzero" help:"the <URL> at which friends reach the game, for links (default: this machine's address)"`

	BasePath BasePath `json:"basePath,omitzero" help:"a <path> under which the game is served too, for a proxy that strips no prefix"`

	// A renewed pair is used from the next connection on. The old pair stays in use until the new files match.
	TLSCert string `json:"tlsCert,omitzero" is:"path restart" help:"a PEM <file> with the certificate chain, to serve HTTPS; it is reloaded when it changes"`

	TLSKey string `json:"tlsKey,omitzero" is:"path restart" help:"a PEM <file> with that certificate's key"`

	// It cannot be combined with `--tls-cert`.
	HTTPS bool `json:"https,omitzero" is:"restart" help:"serve HTTPS with a certificate that the server gets and renews by itself"`

	OpenRouter bool `json:"openRouter,omitzero" is:"restart" help:"ask the home router to forward the game's port, by UPnP or NAT-PMP"`

	// The server runs the installed `tailscale`, takes the public address from it, and trusts its headers. It excludes
	// `https`, `openRouter` and `publicUrl`.
	Tunnel Tunnel `json:"tunnel,omitzero" is:"restart" help:"tailscale: let friends in through a Tailscale Funnel, which works behind any router (default: none)"`

	// Without it, `serve` asks on a terminal.
	ACMEAgree bool `json:"acmeAgree,omitzero" help:"with --https: accept the certificate authority's terms without being asked"`

	ACMEEmail Email `json:"acmeEmail,omitzero" is:"restart" help:"with --https: a mail <address> for the authority to write to (default: none)"`

	ACMEDirectory DirectoryURL `json:"acmeDirectory,omitzero" is:"restart" help:"with --https: the ACME directory <URL> of an authority (default: Let's Encrypt)"`

	// That header is for the log. Their `X-Forwarded-Proto` is believed too, for players and co-hosts.
	// In `host.json` this is a list.
	TrustedProxies []Network `json:"trustedProxies,omitzero" help:"the <addresses> or ranges, with commas, whose X-Forwarded-For is believed (default: none)"`

	AdminListen Address `json:"adminListen" default:"127.0.0.1:0" is:"restart process" help:"the <address> of the admin API and the metrics (default: a free port on 127.0.0.1)"`

	AdminToken Token `json:"adminToken,omitzero" is:"secret restart" help:"the admin API's <token>, at least 16 characters (default: made up at each start)"`

	Webhook WebhookURL `json:"webhook,omitzero" is:"secret" help:"a <URL> that gets a post for each join, leave, start, stop and failure to save or back up"`

	WebhookFormat WebhookFormat `json:"webhookFormat,omitzero" help:"discord, slack or json (default: by the URL's host)"`

	// The topics are `server`, `health`, `joins`, `chat`, `tides` and `discoveries`, and
	// [each has its events](metrics.md#events). In `host.json` this is a list.
	WebhookEvents []WebhookTopic `json:"webhookEvents,omitzero" is:"nonempty" help:"the <topics> that the webhook posts, with commas, such as chat or tides (default: server,health,joins)"`

	BackupTo BackupPlace `json:"backupTo,omitzero" is:"nonempty" help:"the <place> for continuous backups: an existing folder, or s3://BUCKET/PREFIX (default: none)"`

	// Less than `1s` counts as `1s`.
	BackupInterval Duration `json:"backupInterval" default:"10s" help:"the <time> between two archives while people play"`
}

// Save is save.json in the config folder.
type Save struct {
	// A flush is a write of the save. A crash can lose that much more.
	SaveDebounceMs int64 `json:"saveDebounceMs" default:"0" min:"0" max:"1000" help:"how long to wait for more changes before a flush"`

	// The message is `save flush late`.
	FlushDeadlineMs int64 `json:"flushDeadlineMs" default:"250" min:"50" max:"1000" help:"how long a flush may take before it is logged"`

	// Lowering it deletes the older ones.
	BackupCopies int `json:"backupCopies" default:"3" min:"1" max:"10" is:"retention" help:"how many previous saves to keep"`

	TideCheckpointSecs int64 `json:"tideCheckpointSecs" default:"10" min:"1" max:"60" help:"how often positions and the clock are saved while anyone plays"`

	// While it is off, the existing counts are kept.
	Stats bool `json:"stats" default:"true" help:"whether to count what each player does"`

	HistoryIntervalSecs int64 `json:"historyIntervalSecs" default:"60" min:"1" max:"86400" help:"the time between automatic snapshots"`

	// Archives are pruned by this count and the next three too.
	HistoryNewest int `json:"historyNewest" default:"120" min:"1" max:"10000" is:"retention" help:"how many of the newest snapshots to keep"`

	HistoryHours int `json:"historyHours" default:"48" min:"0" max:"10000" is:"retention" help:"how many hourly snapshots to keep"`

	HistoryDays int `json:"historyDays" default:"30" min:"0" max:"10000" is:"retention" help:"how many daily snapshots to keep"`

	HistoryWeeks int `json:"historyWeeks" default:"52" min:"0" max:"10000" is:"retention" help:"how many weekly snapshots to keep"`

	// A day without an entry does not count, so neither a long pause nor a wrong clock empties the log.
	ActivityDays int64 `json:"activityDays" default:"30" min:"1" max:"10000" is:"retention" help:"how many days of play the activity log keeps, besides the newest"`

	// A full log is [thinned](save-format.md#a-full-log), so that spam cannot push recent harm out of it.
	ActivityEntries int64 `json:"activityEntries" default:"200000" min:"100" max:"1000000" is:"retention" help:"how many entries the activity log keeps"`
}
