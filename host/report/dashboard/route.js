// All that a reader has chosen is in the address, as in #kernels?target=gfx942&sort=occupancy, so any view has a link.
import {element} from 'dashboard/dom.js';

/** @typedef {Record<string, string>} Choices */

/** @returns {{view: string, choices: Choices}} */
export function currentRoute() {
  const [view, query] = location.hash.slice(1).split('?');
  return {view, choices: Object.fromEntries(new URLSearchParams(query))};
}

/** @param {string} view @param {Record<string, string | undefined>} choices Empty ones are left out. */
export function addressOf(view, choices = {}) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(choices)) if (value) query.set(name, value);
  return `#${view}?${query}`.replace(/\?$/, '');
}

/** This view with other choices, and back on its first page. @param {Choices} changes */
export function addressWith(changes) {
  const {view, choices} = currentRoute();
  return addressOf(view, {...choices, page: '', ...changes});
}

/** @param {import('dashboard/data.js').Row} row */
export function addressOfKernel({cell, kernel}) {
  const mode = cell.mode === cell.baseline ? '' : cell.mode;
  return addressOf('kernel', {subject: cell.subject, symbol: kernel.symbol, target: cell.target, mode});
}

/**
 * A menu for one choice of the address.
 * @param {string} label
 * @param {string} name
 * @param {(string | [string, string])[]} options Each a value, or a value and its text.
 * @param {string} chosen
 */
export function menu(label, name, options, chosen = '') {
  const entries = options.map(option => (typeof option === 'string' ? [option, option] : option));
  const select = element('select', {id: `choose-${name}`},
    entries.map(([value, text]) => new Option(text, value, false, value === chosen)));
  select.onchange = () => (location.hash = addressWith({[name]: select.value}));
  return element('label', {}, label, select);
}

/** `wanted` if it is one of `options`, or else the first. @param {string[]} options @param {string} [wanted] */
export const oneOf = (options, wanted = '') => (options.includes(wanted) ? wanted : options[0]);
