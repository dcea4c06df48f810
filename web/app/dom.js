// Helpers that build the page. They create only elements and text nodes, so a player's name or a chat line is never
// parsed as HTML.

/** @typedef {Node | string | false | undefined} Child A falsy child is left out. */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Creates an element.
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Partial<HTMLElementTagNameMap[T]>} [properties]
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[T]}
 */
export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  setChildren(element, children);
  return element;
}

/** @param {Element} element @param {Child[]} children */
export function setChildren(element, children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
}

/**
 * Sets an element's text, and hides the element if the text is empty.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function setText(element, text) {
  element.hidden = !text;
  if (element.textContent !== text) element.textContent = text;
}

/** @type {WeakMap<Element, string>} */
const renderedStates = new WeakMap();

/**
 * Replaces an element's children only if `state` has changed since the last call, so that a button does not vanish
 * in the middle of a click. If a button had the focus, the new button with the same name gets it.
 * @param {Element} element
 * @param {unknown} state Compared as JSON.
 * @param {() => Child[]} render
 */
export function renderIfChanged(element, state, render) {
  const json = JSON.stringify(state);
  if (renderedStates.get(element) === json) return;
  renderedStates.set(element, json);
  const focused = [...element.querySelectorAll('button')].find((button) => button === document.activeElement);
  setChildren(element, render());
  if (focused?.name) [...element.querySelectorAll('button')].find((button) => button.name === focused.name)?.focus();
}

/** @param {string} label @param {() => void} onclick @param {Partial<HTMLButtonElement>} [properties] */
export const button = (label, onclick, properties = {}) =>
  el('button', { type: 'button', name: label, onclick, ...properties }, label);

/**
 * A read-only field that shows a personal link, and selects it on focus.
 * @param {string} link
 */
export function linkField(link) {
  const field = el('input', { ariaLabel: 'Your personal link', readOnly: true, value: link });
  field.addEventListener('focus', () => field.select());
  return field;
}

/**
 * A bar for health or durability, which turns red when it is low.
 * @param {number} fraction
 */
export function meter(fraction) {
  const level = el('span');
  level.style.width = `${Math.min(fraction, 1) * 100}%`;
  return el('span', { className: fraction < 0.35 ? 'meter low' : 'meter' }, level);
}

/** @param {string} color */
export function colorDot(color) {
  const element = el('span', { className: 'dot' });
  element.style.background = color;
  return element;
}

/**
 * Shows a message for a few seconds.
 * @param {string} text
 */
export function toast(text) {
  const toasts = byId('toasts');
  if (toasts.lastChild?.textContent === text) return;
  const line = el('div', {}, text);
  toasts.append(line);
  if (toasts.children.length > 3) toasts.firstChild?.remove();
  setTimeout(() => line.remove(), 3500);
}
