// The tab bar. One tab's panel shows at a time.

import { byId, el } from '../app/dom.js';
import { icon } from './widgets.js';

/**
 * @typedef {object} Tab
 * @property {string} label
 * @property {string} icon An SVG path.
 * @property {HTMLElement[]} content
 * @property {() => void} refresh Runs when the tab opens, and after each command.
 */

/** @type {{tab: Tab, button: HTMLElement, panel: HTMLElement}[]} */
let views = [];
let selected = 0;

/** @param {Tab[]} tabs */
export function addTabs(tabs) {
  views = tabs.map((tab) => {
    const id = tab.label.toLowerCase();
    const onclick = () => openTab(tab.label);
    const button = el('button', { id: `${id}-tab`, type: 'button', role: 'tab', onclick }, icon(tab.icon), tab.label);
    const panel = el('section', { id, className: 'card stack', role: 'tabpanel', hidden: true }, ...tab.content);
    button.setAttribute('aria-controls', panel.id);
    panel.setAttribute('aria-labelledby', button.id);
    byId('tabs').append(button);
    byId('panels').append(panel);
    return { tab, button, panel };
  });
  byId('tabs').onkeydown = (event) => {
    const shown = views.filter(({ button }) => !button.hidden);
    const at = shown.indexOf(views[selected]);
    const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    openTab(shown[(next + shown.length) % shown.length].tab.label);
  };
}

/** @param {string} label */
export function openTab(label) {
  const isFirst = views.every(({ panel }) => panel.hidden);
  selected = views.findIndex(({ tab }) => tab.label === label);
  views.forEach(({ button, panel }, i) => {
    button.setAttribute('aria-selected', `${i === selected}`);
    button.tabIndex = i === selected ? 0 : -1;
    panel.hidden = i !== selected;
  });
  if (!isFirst) views[selected].button.focus();
  scrollTo(0, 0);
  refreshTab();
}

/** @param {string} label @param {boolean} isHidden */
export function setTabHidden(label, isHidden) {
  const i = views.findIndex(({ tab }) => tab.label === label);
  views[i].button.hidden = isHidden;
  if (isHidden && i === selected) openTab(views[0].tab.label);
}

export const refreshTab = () => views[selected].tab.refresh();

/** Puts the focus on the tab if it has been lost, as when the row that opened the sheet has been replaced. */
export function keepFocus() {
  if (document.activeElement === document.body) views[selected].button.focus({ preventScroll: true });
}
