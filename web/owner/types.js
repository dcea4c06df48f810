// The answers of the routes that only the owner's page uses.

/**
 * @typedef {object} Setting
 * @property {string} key
 * @property {string} file
 * @property {string} help
 * @property {string} type
 * @property {string} value As one would type it.
 * @property {boolean} isSet
 * @property {boolean} isSecret
 * @property {string} [fixedBy]
 * @property {boolean} [needsRestart]
 */

/** @typedef {{parent: string, entries: {name: string, path: string, isZip: boolean}[], hasArchives: boolean}} Folder */
/** @typedef {{from: string, worldName: string, createdT: number, lastPlayers: string[], isNewest: boolean}} Archive */
/** @typedef {{prefix: string, name: string, version: string, description: string, builtIn?: boolean}} Pack */
/** @typedef {{doubt?: string, done?: string}} PackResult */
/** @typedef {{name: string, readOnly: boolean, retired?: boolean}} CoHost */

/**
 * @typedef {{
 *   settings: Setting[],
 *   folders: Folder,
 *   backups: Archive[],
 *   packs: Pack[],
 *   cohosts: CoHost[],
 *   log: string[],
 * }} Queries
 */

/**
 * @typedef {{
 *   settings: {needsRestart: string[], warnings: string[]},
 *   folders: {path: string},
 *   'backups/download': File,
 *   'backups/restore': {passedOver: number, settingsChanges: string[], omittedSettings: string[], coHosts: CoHost[]},
 *   packs: PackResult,
 *   'packs?confirmed': PackResult,
 *   'packs/remove': PackResult,
 *   cohosts: {name: string, link: string},
 *   'cohosts/remove': {relinked: {name: string}[]},
 *   stop: object,
 * }} Commands
 */

export {};
