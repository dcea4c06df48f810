// Small pieces of the page. Like the helpers of the players' client, they never parse text as HTML.

import { button, el, setChildren } from '../app/dom.js';
import { explain } from './words.js';

/** @import {Child} from '../app/dom.js' */

const PAGE_SIZE = 30;

/** @param {Child[]} children */
export const paragraph = (...children) => el('p', {}, ...children);

/** @param {Child[]} children */
export const hint = (...children) => el('p', { className: 'hint' }, ...children);

/** @param {Child[]} children */
export const warning = (...children) => el('p', { className: 'warning' }, ...children);

/** @param {Child[]} children */
export const stack = (...children) => el('div', { className: 'stack' }, ...children);

/** A tab's heading, with buttons beside it. @param {Child} title @param {Child[]} buttons */
export const headingBar = (title, ...buttons) => el('div', { className: 'bar' }, el('h2', {}, title), ...buttons);

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Record<string, string | number>} [attributes]
 * @param {Node[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/** @param {string} path Strokes on a grid of 24 by 24. */
export const icon = (path) => svg('svg', { class: 'icon', viewBox: '0 0 24 24', 'aria-hidden': 'true' }, svg('path', { d: path }));

/** @param {() => void} onclick */
export const refreshButton = (onclick) => el('button',
  { type: 'button', className: 'square', ariaLabel: 'Refresh', onclick }, icon('M19.5 14a7.7 7.7 0 1 1-1-6.2M19.5 3.5v5h-5'));

/** @param {string} label @param {HTMLElement} control */
export const field = (label, control) => el('label', { className: 'field' }, el('span', {}, label), control);

/** @param {[value: string, label: string][]} choices */
export const options = (choices) => choices.map(([value, label]) => el('option', { value }, label));

/** @param {[value: string, label: string][]} choices @param {string} value */
export const select = (choices, value) => Object.assign(el('select', {}, ...options(choices)), { value });

/** A choice of "no limit" is left out of the request. @param {HTMLSelectElement} choice */
export const limitOf = (choice) => Number(choice.value) || undefined;

/**
 * A button that fills a line of a list.
 * @param {string} title
 * @param {Child} detail
 * @param {() => void} onclick
 * @param {string} [color] The class of a dot before the title.
 */
export const row = (title, detail, onclick, color) => el('button', { type: 'button', className: 'row', onclick },
  color !== undefined && el('span', { className: `dot ${color}` }),
  el('span', { className: 'row-text' }, el('bdi', {}, title), ' ', el('small', {}, detail)));

/** @param {(Node | false)[]} rows */
export const rowList = (rows) => el('ul', { className: 'rows' }, ...rows.map((item) => item && el('li', {}, item)));

/**
 * A list of rows that shows more of them on request.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} render
 * @param {number} [pageSize]
 */
export function pagedList(items, render, pageSize = PAGE_SIZE) {
  const list = rowList([]);
  const more = button('Show more', () => addPage()[0].focus());
  const addPage = () => {
    const rows = items.slice(list.children.length, list.children.length + pageSize).map(render);
    list.append(...rows.map((item) => el('li', {}, item)));
    more.hidden = list.children.length === items.length;
    return rows;
  };
  addPage();
  return stack(list, more);
}

/** A titled list, or nothing if it has no lines. @param {string} title @param {string[]} lines @param {string} [className] */
export const bullets = (title, lines, className = '') => lines.length > 0 && el('div', { className: `bullets ${className}` },
  el('h3', {}, title), el('ul', {}, ...lines.map((line) => el('li', {}, line))));

/**
 * Returns a function that empties an element and fills it again. If calls overlap, the last one wins.
 * @template T
 * @param {HTMLElement} element
 * @param {() => Promise<T>} read
 * @param {(result: T) => Child[]} render
 */
export function loader(element, read, render) {
  let calls = 0;
  return async function load() {
    const call = ++calls;
    setChildren(element, [hint('Loading…')]);
    try {
      const result = await read();
      if (call === calls) setChildren(element, render(result));
    } catch (error) {
      const problem = el('p', { className: 'warning', role: 'alert' }, explain(error));
      if (call === calls) setChildren(element, [problem, button('Try again', load)]);
    }
  };
}
