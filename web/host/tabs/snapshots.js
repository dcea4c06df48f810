// The Snapshots tab: the earlier states of the world, newest first.

import { button } from '../../app/dom.js';
import { get } from '../api.js';
import { askForSnapshot, showSnapshot } from '../snapshot.js';
import { clockTime } from '../time.js';
import { headingBar, hint, loader, pagedList, refreshButton, row, stack } from '../widgets.js';
import { countOf, snapshotTitle } from '../words.js';

/** @import {Snapshot} from '../types.js' */

/** The number is the one by which the server's own sentences know the snapshot. @param {Snapshot} snapshot */
const detailOf = ({ id, createdT, summary }) => `${clockTime(createdT)} · ${countOf(summary.structures, 'structure')} · no. ${id}`;

/** @param {Snapshot} snapshot */
const snapshotRow = (snapshot) => row(snapshotTitle(snapshot), detailOf(snapshot), () => showSnapshot(snapshot.id));

/** @param {Snapshot[]} snapshots */
const render = (snapshots) => (snapshots.length === 0 ? [hint('There is no snapshot yet.')] : [
  hint('A restore takes everyone back. For one player’s damage, use Undo under Players.'),
  pagedList(snapshots, snapshotRow),
]);

const results = stack();
const refresh = loader(results, () => get('snapshots'), render);
const create = button('New', askForSnapshot, { className: 'primary', ariaLabel: 'New snapshot' });

/** @type {import('../navigation.js').Tab} */
export const snapshotsTab = {
  label: 'Snapshots',
  icon: 'M3 8h4l2-3h6l2 3h4v11H3zM12 10a3 3 0 1 0 0 6 3 3 0 0 0 0-6',
  content: [headingBar('Snapshots', create, refreshButton(refresh)), results],
  refresh,
};
