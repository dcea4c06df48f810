// Helpers that build the page. They create only elements and text nodes, so a player's name or a chat line is never
// parsed as HTML.

import { isBeingPressed } from './press.js';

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
  if (element.textContent === text) return;
  // The text node is kept, because WebKit sends no click if the node under the pointer is replaced during a press.
  const [child, ...others] = element.childNodes;
  if (child instanceof Text && others.length === 0) child.data = text;
  else element.textContent = text;
}

/** @type {WeakMap<Element, string>} */
const renderedStates = new WeakMap();

/**
 * Replaces an element's children if `state` has changed since the last call, but never in the middle of a press.
 * Scroll areas keep their positions, and the focus stays on the button of the same name, or else in its scroll area.
 * @param {HTMLElement} element
 * @param {unknown} state Compared as JSON.
 * @param {() => Child[]} render
 */
export function renderIfChanged(element, state, render) {
  const json = JSON.stringify(state);
  if (renderedStates.get(element) === json || isBeingPressed(element)) return;
  renderedStates.set(element, json);
  const areas = () => /** @type {HTMLElement[]} */ ([...element.querySelectorAll('.scroll')]);
  const focused = document.activeElement;
  const hadFocus = element.contains(focused);
  const focusedArea = areas().findIndex((area) => area.contains(focused));
  const scrolled = areas().map((area) => area.scrollTop);

  setChildren(element, render());
  for (const [i, area] of areas().entries()) area.scrollTop = scrolled[i] ?? 0;
  if (!hadFocus) return;
  const name = focused?.getAttribute('name');
  const successor = [...element.querySelectorAll('button')].find((button) => button.name === name && !button.disabled);
  (successor ?? areas()[focusedArea] ?? element).focus({ preventScroll: true });
}

/** @param {string} label @param {(event: MouseEvent) => void} onclick @param {Partial<HTMLButtonElement>} [properties] */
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
 * @param {string} what For a screen reader.
 */
export function meter(fraction, what) {
  const level = el('span');
  level.style.width = `${Math.min(fraction, 1) * 100}%`;
  const ariaLabel = `${what}: ${Math.round(fraction * 100)}%`;
  return el('span', { className: fraction < 0.35 ? 'meter low' : 'meter', role: 'img', ariaLabel }, level);
}

/** @param {string} color */
export function colorDot(color) {
  const element = el('span', { className: 'dot' });
  element.style.background = color;
  return element;
}
