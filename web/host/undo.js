// The screens of an undo: choose the time, preview, confirm, and the way back.

import { el } from '../app/dom.js';
import { ApiError, failureOf, get, post } from './api.js';
import { perform } from './command.js';
import { HomeMap, legend } from './map.js';
import * as sheet from './sheet.js';
import { wayBack } from './snapshot.js';
import { clockTime, fieldTime, HOUR, MINUTE, nowT, SPANS } from './time.js';
import { bullets, field, hint, paragraph, select, stack, warning } from './widgets.js';
import { nameOf } from './words.js';

/** @import {MapPicture, Player, Undo} from './types.js' */

/** @param {Player} player @param {string} [span] One of SPANS. */
export function askWhatToUndo(player, span = `${HOUR}`) {
  const choice = select([...SPANS, ['', 'Between two times…']], span);
  const from = el('input', { type: 'datetime-local', required: true, value: fieldTime(nowT() - Number(span)) });
  const until = el('input', { type: 'datetime-local', required: true, value: fieldTime(nowT()) });
  const times = el('fieldset', { className: 'stack', hidden: true, disabled: true }, field('From', from), field('Until', until));
  choice.onchange = () => (times.hidden = times.disabled = choice.value !== '');
  /** @param {HTMLInputElement} input */
  const timeIn = (input) => new Date(input.value).getTime() / 1000;
  const run = () => (choice.value
    ? previewUndo(player, nowT() - Number(choice.value))
    : previewUndo(player, timeIn(from), timeIn(until) + MINUTE - 1));
  sheet.show({
    title: `Undo what ${nameOf(player)} did`,
    body: [
      paragraph('What they demolished is rebuilt, what they built is removed, and what they took goes back.'),
      field('Time to undo', choice),
      times,
      hint('You see a preview before anything changes.'),
    ],
    back: sheet.bookmark(),
    action: { label: 'Preview', run },
  });
}

/** @param {Undo} undo @param {MapPicture} picture */
function mapOf({ rebuilt, removed }, picture) {
  const marks = [...removed.map((tile) => ({ ...tile, color: 'red' })), ...rebuilt.map((tile) => ({ ...tile, color: 'blue' }))];
  return marks.length > 0 && stack(
    new HomeMap('Map of what the undo rebuilds and removes').show(picture, marks).zoom(true).element,
    legend([['blue', 'Rebuilt'], ['red', 'Removed']]));
}

/** @param {Player} player @param {number} sinceT @param {number} [untilT] By default, the moment of the undo. */
export async function previewUndo(player, sinceT, untilT) {
  const name = nameOf(player);
  const back = sheet.bookmark();
  const request = { player: player.key, sinceT, untilT };
  const planning = post('undo/preview', request).catch((error) => {
    throw failureOf(error) === 'unanswered' ? new ApiError('unreachable') : error; // a preview changes nothing
  });
  const loaded = await sheet.load('Preview of the undo', Promise.all([planning, get('activity/map')]));
  if (!loaded) return;
  const [preview, picture] = loaded;
  const span = hint(`From ${clockTime(sinceT)} until ${untilT ? clockTime(untilT) : 'now'}`);
  const skipped = bullets('Cannot be undone now', preview.skipped, 'warning');
  if (preview.changes.length === 0) {
    const text = `${name} changed nothing in that time that can be undone now.`;
    sheet.show({ title: 'Nothing to undo', body: [span, paragraph(text), skipped], back });
    return;
  }
  sheet.show({
    title: `Undo what ${name} did?`,
    body: [
      span,
      player.online && !untilT && warning('They are still online. What they do before you confirm is undone too.'),
      el('div', { className: 'split' },
        stack(
          bullets('What will change', preview.changes),
          skipped,
          skipped && hint('A later undo tries each skipped step again.'),
          hint('Other players’ work stays. A snapshot is made first, so you can take this back.')),
        mapOf(preview, picture)),
    ],
    back,
    action: { label: 'Undo', style: 'danger', run: () => undo(request, name) },
  });
}

/** @param {object} request @param {string} name */
async function undo(request, name) {
  const result = await perform(`Undoing what ${name} did`, post('undo', request));
  if (!result) return;
  const hasChanged = result.changes.length > 0;
  sheet.show({
    title: hasChanged ? 'The undo is done' : 'Nothing was undone',
    body: [
      bullets('What changed', result.changes),
      bullets('Not undone yet', result.skipped, 'warning'),
      result.skipped.length > 0 && hint('A later undo tries each skipped step again.'),
      hasChanged && result.snapshot && hint('The world as it was is kept under Snapshots, as “Before an undo”.'),
    ],
    closeLabel: 'Done',
    action: hasChanged ? wayBack(result.snapshot?.id) : undefined,
  });
}
