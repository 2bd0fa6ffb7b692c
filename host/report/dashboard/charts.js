// Chart.js, in the page's colours.
import {box, element} from 'dashboard/dom.js';

const {Chart} = /** @type {any} */ (globalThis);

/** @param {string} name One of style.css's variables. */
export const colour = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
/** @param {number} index */
export const seriesColour = index => colour(`series-${index % 8}`);
/** The properties of a dataset that is drawn in one colour. @param {string} value */
export const drawnIn = value => ({backgroundColor: value, borderColor: value});
/** @param {string} text @param {object} [more] */
export const axis = (text, more = {}) => ({title: {display: true, text}, ...more});

/** Frees the charts of the last view, and takes up the current colours. */
export function resetCharts() {
  for (const instance of Object.values(Chart.instances)) instance.destroy();
  Object.assign(Chart.defaults, {animation: false, maintainAspectRatio: false});
  Object.assign(Chart.defaults, {color: colour('muted'), borderColor: colour('line')});
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  Object.assign(Chart.defaults.plugins.legend, {position: 'bottom'});
  Object.assign(Chart.defaults.plugins.legend.labels, {boxWidth: 12, boxHeight: 12});
}

/**
 * @param {string} description For those who cannot see it.
 * @param {number} height In pixels.
 * @param {object} configuration
 */
export function chart(description, height, configuration) {
  const canvas = element('canvas', {role: 'img', ariaLabel: description}), frame = box('chart', canvas);
  frame.style.height = `${height}px`;
  // A chart takes its size from the page, which the frame has joined by then.
  queueMicrotask(() => canvas.isConnected && new Chart(canvas, configuration));
  return frame;
}

/** Options that call `action` with the index of the bar under a click. @param {(index: number) => void} action */
export const whenClicked = action => ({
  onClick: (/** @type {unknown} */ _, /** @type {{index: number}[]} */ [hit]) => hit && action(hit.index),
  onHover: (/** @type {any} */ event, /** @type {unknown[]} */ hits) =>
    (event.native.target.style.cursor = hits.length ? 'pointer' : ''),
});

/** Tooltips that show a value through `format`. @param {(value: number) => string} format */
export const valueTips = format => ({
  callbacks: {label: (/** @type {any} */ item) => `${item.dataset.label}: ${format(item.raw)}`},
});
