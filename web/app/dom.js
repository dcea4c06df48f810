// Everything on the page is built here, from elements and text nodes, so no
// name or chat line can become markup.

/** @typedef {Node | string | false | undefined} Child */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag @param {Partial<HTMLElementTagNameMap[T]>} [properties] @param {Child[]} children
 * @returns {HTMLElementTagNameMap[T]}
 */
export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, children);
  return element;
}

/** @param {Element} element @param {Child[]} children */
export function fill(element, children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
}

/** Shows text in an element, or hides it for none. @param {HTMLElement} element @param {string} text */
export function setText(element, text) {
  element.hidden = !text;
  if (element.textContent !== text) element.textContent = text;
}

/** @type {WeakMap<Element, string>} */
const drawn = new WeakMap();

/**
 * Rebuilds an element only when its state has changed, so that a button is not
 * replaced under the finger. Focus returns to the button of the same name.
 * @param {Element} element @param {unknown} state @param {() => Child[]} build
 */
export function refresh(element, state, build) {
  const text = JSON.stringify(state);
  if (drawn.get(element) === text) return;
  drawn.set(element, text);
  const focused = [...element.querySelectorAll('button')].find((button) => button === document.activeElement);
  fill(element, build());
  if (focused?.name) [...element.querySelectorAll('button')].find((button) => button.name === focused.name)?.focus();
}

/** @param {string} label @param {() => void} onclick @param {Partial<HTMLButtonElement>} [properties] */
export const button = (label, onclick, properties = {}) => el('button', { type: 'button', name: label, onclick, ...properties }, label);

/** @param {string} link */
export function linkField(link) {
  const field = el('input', { ariaLabel: 'Your personal link', readOnly: true, value: link });
  field.addEventListener('focus', () => field.select());
  return field;
}

/** @param {number} fraction */
export function bar(fraction) {
  const level = el('span');
  level.style.width = `${Math.min(fraction, 1) * 100}%`;
  return el('span', { className: fraction < 0.35 ? 'bar low' : 'bar' }, level);
}

/** @param {string} color */
export function dot(color) {
  const element = el('span', { className: 'dot' });
  element.style.background = color;
  return element;
}

/** A line that fades by itself. @param {string} text */
export function toast(text) {
  const toasts = byId('toasts');
  if (toasts.lastChild?.textContent === text) return;
  const line = el('div', {}, text);
  toasts.append(line);
  if (toasts.children.length > 3) toasts.firstChild?.remove();
  setTimeout(() => line.remove(), 3500);
}
