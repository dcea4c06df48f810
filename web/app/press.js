// Makes sure that a press, of a pointer or a key, does only what the player aimed at. It stops these presses before any
// control sees them, and shakes the button to say so:
// - one on a button that has just appeared or moved;
// - the second and third of a double or triple press;
// - one on a button whose last press the server has yet to answer;
// - one that ends on another control than it began on, as when a tap opens a panel under the finger;
// - a held key, whose repeats and release reach a button that has got the focus meanwhile.
//
// A button in or of the class `repeatable` is meant to be pressed again and again, so it gets its own repeats.
// More than three quick presses are no accident, so the first two rules end there.

const SETTLE_MS = 300; // how long a button must have been in its place
const MOVE_TOLERANCE = 8; // in pixels
const REPEAT_MS = 500; // a press this soon after another, and within REPEAT_RADIUS of it, continues its series
const REPEAT_RADIUS = 32;
const LONGEST_ACCIDENT = 3; // in presses
const CLICK_DELAY_MS = 500; // a browser sends the click within this time after the release

/**
 * A press of a pointer.
 * @typedef {object} Press
 * @property {number} pointerId
 * @property {Element} target
 * @property {string} accepted The identity of the button that may get the click, or ''.
 * @property {number} endedAt Infinity while the pointer is down.
 * @property {boolean} awaitsClick
 */
/** @typedef {{x: number, y: number, code: string}} Spot Where a pointer went down, or else which key did. */
/**
 * Quick presses at one spot. `control` is the identity of what the first of them pressed.
 * @typedef {{control: string, spot: Spot, count: number, firstAt: number, lastAt: number}} Series
 */

/** @type {Press | undefined} */ let lastPress;
/** @type {Series | undefined} */ let series;
/** @type {EventTarget | null} */ let lastKeyTarget = null;
/**
 * Where each visible button is, and since when. By identity.
 * @type {Map<string, {x: number, y: number, since: number}>}
 */
let places = new Map();
/**
 * The identity of the button of each press that awaits its result.
 * @type {string[]}
 */
const busy = [];

/**
 * A button that is rendered again keeps its identity. So its `name` or `value` must change whenever its meaning does.
 * @param {Element} control
 */
const identityOf = (control) =>
  `${control.closest('[id]')?.id} ${control.getAttribute('name')} ${control.getAttribute('value')}`;

/**
 * The centre of an element, whatever has been scrolled.
 * @param {HTMLElement} element
 */
function centreOf(element) {
  const centre = { x: element.offsetWidth / 2, y: element.offsetHeight / 2 };
  for (let e = /** @type {Element | null} */ (element); e instanceof HTMLElement; e = e.offsetParent) {
    centre.x += e.offsetLeft;
    centre.y += e.offsetTop;
  }
  return centre;
}

/** Notes where each button is, and marks those that are busy. */
function scanButtons() {
  const before = places;
  places = new Map();
  for (const button of document.querySelectorAll('button')) {
    if (!button.offsetParent) continue;
    const identity = identityOf(button);
    const { x, y } = centreOf(button);
    const old = before.get(identity);
    const hasStayed = old && Math.hypot(x - old.x, y - old.y) <= MOVE_TOLERANCE;
    places.set(identity, hasStayed ? old : { x, y, since: performance.now() });
    button.toggleAttribute('data-busy', busy.includes(identity));
  }
}

/**
 * Shows that a press was ignored.
 * @param {Element} element
 */
export function shake(element) {
  element.classList.add('ignored');
  element.addEventListener('animationend', () => element.classList.remove('ignored'), { once: true });
}

/** @param {Series} earlier @param {Spot} spot @param {number} now */
const continues = (earlier, spot, now) => now - earlier.lastAt < REPEAT_MS && spot.code === earlier.spot.code
  && Math.hypot(spot.x - earlier.spot.x, spot.y - earlier.spot.y) < REPEAT_RADIUS;

/**
 * Counts a press in its series, and returns whether the player aimed it at its target.
 * @param {PointerEvent | KeyboardEvent} event
 * @param {Spot} spot
 */
function isAimed({ target, timeStamp: now, shiftKey }, spot) {
  const button = /** @type {Element} */ (target).closest('button');
  const control = identityOf(button ?? /** @type {Element} */ (target));
  const since = places.get(control)?.since ?? Infinity;
  const isRepeatable = !button || shiftKey || button.closest('.repeatable') !== null;
  // A press on the next button, which was there all along, repeats nothing.
  const isNeighbour = series && control !== series.control && since < series.firstAt;
  if (series && continues(series, spot, now) && !isNeighbour) {
    Object.assign(series, { spot, count: series.count + 1, lastAt: now });
    if (isRepeatedPress() && (control !== series.control || !isRepeatable)) return false;
  } else if (button && !spot.code && now - since < SETTLE_MS) {
    series = undefined;
    return false;
  } else {
    series = { control, spot, count: 1, firstAt: now, lastAt: now };
  }
  return isRepeatable || !busy.includes(control);
}

/**
 * Keeps an accidental press from every control, and returns whether the press may go on.
 * @param {PointerEvent | KeyboardEvent} event
 * @param {Spot} spot
 */
function admit(event, spot) {
  scanButtons();
  if (isAimed(event, spot)) return true;
  event.stopPropagation();
  const button = /** @type {Element} */ (event.target).closest('button');
  if (button) shake(button);
  return false;
}

/** @param {PointerEvent} event */
function onPointerDown(event) {
  if (event.button !== 0) return;
  const { pointerId, clientX: x, clientY: y } = event;
  const target = /** @type {Element} */ (event.target);
  const button = target.closest('button');
  const accepted = admit(event, { x, y, code: '' }) && button ? identityOf(button) : '';
  lastPress = { pointerId, target, accepted, endedAt: Infinity, awaitsClick: true };
}

/** @param {PointerEvent} event */
function onPointerEnd({ type, pointerId, timeStamp, isPrimary, clientX, clientY }) {
  if (lastPress?.pointerId !== pointerId || lastPress.endedAt !== Infinity) return;
  lastPress.endedAt = timeStamp;
  if (series) series.lastAt = timeStamp;
  lastPress.awaitsClick = type === 'pointerup';
  if (isPrimary || type !== 'pointerup') return;

  // Most browsers send no click for a second finger, as when the first one steers. Send it, and refuse another.
  const click = new MouseEvent('click', { bubbles: true, cancelable: true, detail: 1 });
  document.elementFromPoint(clientX, clientY)?.closest('button:enabled')?.dispatchEvent(click);
  lastPress.accepted = '';
  lastPress.awaitsClick = true;
}

/** @param {number} now */
const unfinishedPress = (now) =>
  (lastPress?.awaitsClick && now - lastPress.endedAt < CLICK_DELAY_MS ? lastPress : undefined);

/** @param {MouseEvent} event */
function onClick(event) {
  const press = unfinishedPress(event.timeStamp);
  if (event.detail === 0 || !press) return; // it comes from a key or a screen reader
  press.awaitsClick = false;
  const button = /** @type {Element} */ (event.target).closest('button');
  if (button && identityOf(button) !== press.accepted) {
    event.preventDefault();
    event.stopPropagation();
    button.blur();
  }
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { code, target } = event;
  const pressesButtons = event.key === ' ' || event.key === 'Enter';
  if (event.type === 'keyup' || event.repeat) {
    const isStray = event.repeat || target !== lastKeyTarget;
    if (pressesButtons && target instanceof HTMLButtonElement && isStray) event.preventDefault();
  } else if (target instanceof HTMLInputElement || !(pressesButtons || code === 'KeyE')) {
    series = undefined;
  } else {
    lastKeyTarget = admit(event, { x: 0, y: 0, code }) ? target : null;
    if (!lastKeyTarget) event.preventDefault();
  }
}

/**
 * Whether a press that began inside an element is still under way.
 * @param {Element} element
 */
export const isBeingPressed = (element) => element.contains(unfinishedPress(performance.now())?.target ?? null);

/** Whether the latest press was the second or third of a double or triple press. */
export const isRepeatedPress = () => series !== undefined && series.count > 1 && series.count <= LONGEST_ACCIDENT;

/**
 * Makes a click handler that keeps its button busy until an action has ended.
 * @param {(event: MouseEvent) => unknown} action
 * @returns {(event: MouseEvent) => Promise<void>}
 */
export const busyDuring = (action) => async (event) => {
  const identity = identityOf(/** @type {Element} */ (event.currentTarget));
  busy.push(identity);
  scanButtons();
  try {
    await action(event);
  } finally {
    busy.splice(busy.indexOf(identity), 1);
    scanButtons();
  }
};

/** Call this once, before the page has any control. */
export function guardPresses() {
  const capture = { capture: true };
  addEventListener('pointerdown', onPointerDown, capture);
  addEventListener('pointerup', onPointerEnd, capture);
  addEventListener('pointercancel', onPointerEnd, capture);
  addEventListener('click', onClick, capture);
  addEventListener('keydown', onKey, capture);
  addEventListener('keyup', onKey, capture);
  addEventListener('resize', scanButtons);
  const anyChange = { subtree: true, childList: true, attributes: true, characterData: true };
  new MutationObserver(scanButtons).observe(document.body, anyChange);
}
