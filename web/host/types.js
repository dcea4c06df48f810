// The parts of the API's answers that this page uses. A field whose name ends in T is a Unix time in seconds.

/**
 * @typedef {object} Status
 * @property {string} worldName
 * @property {string} version
 * @property {string} url
 * @property {number} startedT
 * @property {Countdown} [countdown]
 * @property {number} playersOnline
 * @property {number} maxPlayers
 * @property {number} lastSavedT
 * @property {{lastSentT: number}} backup
 * @property {Finding[]} problems
 * @property {Finding[]} notices
 */

/** @typedef {{check: string, text: string, advice: string}} Finding */

/** @typedef {{snapshotId: number, snapshotT: number, endsT: number, by: string}} Countdown Of a restore. */

/**
 * @typedef {object} Player
 * @property {string} key
 * @property {string} name
 * @property {boolean} online
 * @property {boolean} banned
 * @property {number} [bannedUntilT]
 * @property {string} [banReason]
 * @property {boolean} muted
 * @property {number} [mutedUntilT]
 * @property {boolean} [needsReturnLink]
 */

/**
 * @typedef {object} Invite
 * @property {number} id
 * @property {string} code
 * @property {string} link Empty for a return link that someone else made.
 * @property {'open' | 'revoked' | 'replaced' | 'spent' | 'expired'} state
 * @property {number} createdT
 * @property {number} used
 * @property {number} [uses]
 * @property {number} [expiresT]
 * @property {boolean} [standing]
 * @property {string} [player] For a return link, the player's key.
 * @property {string} [name] That player's name.
 * @property {string} [coHost]
 */

/** @typedef {{x: number, y: number}} Tile */

/**
 * @typedef {object} Entry A line of the activity log.
 * @property {number} t
 * @property {string} action
 * @property {string} text
 * @property {string} [player] Who acted or, if `by` is set, whom the action concerns.
 * @property {string} [name]
 * @property {string} [by] The operator, a co-host, or "pack" and a prefix.
 * @property {string} [instanceId]
 * @property {number} [x]
 * @property {number} [y]
 * @property {number} [w]
 * @property {number} [h]
 * @property {number} [count]
 * @property {string} [builtBy] The key of whoever built the structure or the container.
 * @property {{player?: string, builtBy?: string, count: number}[]} [moves] What a script did to bags and containers.
 * @property {boolean} [undone] An undo has taken all of it back.
 * @property {number} [snapshotId]
 * @property {number} [snapshotT]
 * @property {number} [undoSnapshotId] The world before a restore.
 */

/** @typedef {{png: string, originX: number, originY: number, pixelsPerTile: number}} MapPicture */

/**
 * @typedef {object} Snapshot
 * @property {number} id
 * @property {string} name
 * @property {string} kind
 * @property {number} createdT
 * @property {{players: number, structures: number}} summary
 */

/** @typedef {{changes: string[], skipped: string[], rebuilt: Tile[], removed: Tile[], snapshot?: Snapshot}} Undo */

/** @typedef {{name: string, help: string, pack: string}} ScriptCommand */

/**
 * What each route answers to GET.
 * @typedef {{
 *   status: Status,
 *   players: Player[],
 *   invites: Invite[],
 *   commands: ScriptCommand[],
 *   activity: Entry[],
 *   'activity/map': MapPicture,
 *   snapshots: Snapshot[],
 *   'snapshots/view': {snapshot: Snapshot, changes: string[], map: MapPicture},
 * } & import('../owner/types.js').Queries} Queries
 */

/**
 * What each route answers to POST.
 * @typedef {{
 *   say: {text: string},
 *   run: {output: string[]},
 *   mute: Player,
 *   unmute: Player,
 *   kick: Player,
 *   ban: Player & {closedInviteId?: number, standingLink?: string},
 *   unban: Player,
 *   invites: Invite,
 *   'invites/revoke': Invite,
 *   'undo/preview': Undo,
 *   undo: Undo,
 *   snapshots: Snapshot,
 *   'snapshots/restore': {restored: Snapshot, changes: string[], undo?: Snapshot},
 *   'snapshots/restore/cancel': object,
 * } & import('../owner/types.js').Commands} Commands
 */

export {};
