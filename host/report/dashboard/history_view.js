// One figure over the revisions.
import {axis, chart, drawnIn, seriesColour, valueTips} from 'dashboard/charts.js';
import {distinct, groupBy, metricNamed, modes, pairOf, passed, results, rowsOf, shownMetrics, summarise,
        summaryFor} from 'dashboard/data.js';
import {box, card, element, note, span, table} from 'dashboard/dom.js';
import {capitalised, formatCount, formatFigure, shortened, ticksFor} from 'dashboard/format.js';
import {menu, oneOf} from 'dashboard/route.js';

/** @typedef {import('dashboard/data.js').Metric} Metric */
/** @typedef {import('dashboard/data.js').Row} Row */

const runs = results.revisions.map(revision => revision.runs[revision.runs.length - 1]);
const labels = runs.map((run, index) => run.revision || run.date || `run ${index + 1}`);
/** @type {Row[][] | undefined} */
let cachedRows;
/** The rows of each revision. */
export const allRows = () => (cachedRows ??= results.revisions.map(rowsOf));

/** A point for each revision, over the kernels that every point has. @param {Metric} metric @param {Row[][]} series */
function pointsOf(metric, series) {
  const usable = series.map(rows => rows.filter(row => passed(row.cell) && metric.key in row.kernel.figures));
  const points = usable.filter(rows => rows.length).length, byKey = groupBy(usable.flat(), row => row.key);
  return usable.map(rows => summarise(metric, rows.filter(row => byKey.get(row.key)?.length === points)));
}

/**
 * @param {Metric} metric
 * @param {Row[][]} series The rows of each revision.
 * @param {(row: Row) => string} lineOf
 */
export function historyChart(metric, series, lineOf) {
  const format = (/** @type {number} */ value) => formatFigure(metric, value);
  const datasets = distinct(series.flat().map(lineOf)).map((label, index) => ({
    label,
    data: pointsOf(metric, series.map(rows => rows.filter(row => lineOf(row) === label))),
    borderWidth: 2,
    ...drawnIn(seriesColour(index)),
  }));
  return chart(`${metric.label} over the revisions`, 320, {
    type: 'line',
    data: {labels: labels.map(label => shortened(label, 24)), datasets},
    options: {
      interaction: {mode: 'index', intersect: false},
      scales: {y: axis(metric.label, {beginAtZero: true, ticks: ticksFor(metric)})},
      plugins: {tooltip: valueTips(format)},
    },
  });
}

/** Newest first, each against the one before. @param {Metric} metric @param {Row[][]} series */
function revisionsTable(metric, series) {
  const entries = series.map((rows, index) => {
    const earlier = new Map(series[index - 1]?.filter(row => passed(row.cell)).map(row => [row.key, row]));
    const changes = rows.filter(row => passed(row.cell) && earlier.has(row.key))
      .map(row => pairOf(metric, row, earlier.get(row.key))?.change);
    return {index, changes, cells: distinct(rows.map(row => row.cell))};
  });
  const count = (/** @type {string} */ tone, /** @type {unknown[]} */ {length}) =>
    span(length ? tone : 'same', formatCount(length));
  return table([
    {heading: 'revision', cell: ({index}) => labels[index]},
    {heading: 'date', cell: ({index}) => runs[index].date},
    {heading: 'compiler', cell: ({index}) => runs[index].compiler},
    {heading: 'device', cell: ({index}) => runs[index].device},
    {heading: 'passed', isNumber: true, cell: ({cells}) => count('', cells.filter(passed))},
    {heading: 'failed', isNumber: true, cell: ({cells}) => count('hurt', cells.filter(cell => !passed(cell)))},
    ...['helped', 'hurt', 'inconclusive'].map(change => ({
      heading: change,
      isNumber: true,
      cell: (/** @type {typeof entries[0]} */ {index, changes}) =>
        index > 0 && count(change, changes.filter(each => each === change)),
    })),
  ], entries.reverse());
}

/** @param {import('dashboard/route.js').Choices} choices */
export function historyView(choices) {
  const mode = oneOf(modes, choices.mode ?? 'regwave'), metric = metricNamed(choices.figure);
  const series = allRows().map(rows => rows.filter(row => row.cell.mode === mode));
  const subtitle = `The ${summaryFor(metric).name} over the kernels that passed at every point of a line`;
  return [
    box('toolbar', element('h1', {}, 'History'), menu('Mode', 'mode', modes, mode),
      menu('Figure', 'figure', shownMetrics.map(({key, label}) => [key, label]), metric.key)),
    series.length > 1
      ? card(`${capitalised(metric.label)} in ${mode}`, subtitle, historyChart(metric, series, row => row.cell.target))
      : card('Only one revision', '', note('Give the results of several to see them over time: ',
        element('code', {}, 'regwave report old.json new.json'))),
    card('Revisions', `Changes of ${metric.label} since the revision before`, revisionsTable(metric, series)),
  ];
}
