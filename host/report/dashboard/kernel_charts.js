// The charts of one kernel's page. `sides` are its rows in the two modes that the reader compares.
import {axis, chart, colour, drawnIn, seriesColour, valueTips} from 'dashboard/charts.js';
import {distinct, metricNamed, results, rows} from 'dashboard/data.js';
import {card, note} from 'dashboard/dom.js';
import {formatFigure, ticksFor} from 'dashboard/format.js';

/** @typedef {import('dashboard/data.js').Row} Row */

/** AGPRs follow the VGPRs in one file, on a boundary of four. @param {Record<string, number>} figures */
const vectorRegisters = ({vgprs, agprs}) => (agprs ? Math.ceil(vgprs / 4) * 4 + agprs : vgprs);

/** @param {Row[]} sides */
export function occupancyCard(sides) {
  const {cell, kernel} = sides[1], budgets = results.budgets[`${cell.target}/${kernel.waveSize}`];
  if (!budgets) return card('Occupancy', '', note('This target is not known.'));
  const bySgprs = results.sgprBudgets[cell.target].filter(budget => budget >= (kernel.figures.sgprs ?? 0)).length;
  // Results from an earlier version of regwave may count waves that the SGPRs do not allow.
  const most = Math.max(['hardware', 'VGPRs'].includes(kernel.limit ?? '') ? bySgprs : 0, kernel.figures.occupancy);
  const steps = budgets.slice(0, most)
    .flatMap((budget, index) => {
      const from = index + 1 < most ? budgets[index + 1] : 0;
      return from < budget ? [{x: budget, y: index + 1}, {x: from, y: index + 1}] : [];
    });
  const curve = {label: 'limit', data: steps, showLine: true, pointRadius: 0, ...drawnIn(colour('muted'))};
  const marks = sides.map((row, side) => ({
    label: row.cell.mode,
    data: [{x: vectorRegisters(row.kernel.figures), y: row.kernel.figures.occupancy}],
    pointRadius: 7 - 2 * side,
    pointHoverRadius: 8,
    order: -1 - side,
    ...drawnIn(seriesColour(side)),
  }));
  const limits = sides.map(row => `${row.cell.mode} is limited by ${row.kernel.limit}`);
  return card('Occupancy', distinct(limits).join('; '), chart('Occupancy against vector registers', 260, {
    type: 'scatter',
    data: {datasets: [curve, ...marks]},
    options: {
      scales: {
        x: axis('VGPRs and AGPRs', {min: 0, max: budgets[0], ticks: {stepSize: budgets[0] / 8}}),
        y: axis('waves for each SIMD', {min: 0, max: budgets.length + 1, ticks: {precision: 0, includeBounds: false}}),
      },
    },
  }));
}

/** @param {Row[]} sides */
export function causesCard(sides) {
  const title = 'Where the modelled time goes', bars = distinct(sides), metric = metricNamed('modelled_seconds');
  const causesOf = (/** @type {Row} */ row) => Object.keys(row.kernel.causes ?? {});
  if (bars.flatMap(causesOf).length === 0) return card(title, '', note('These results have no breakdown for it.'));
  // Those of all kernels, so that each cause keeps its colour from page to page.
  const datasets = distinct(rows.flatMap(causesOf)).sort().map((cause, index) => ({
    label: cause.replaceAll('_', ' '),
    data: bars.map(row => row.kernel.causes?.[cause] ?? 0),
    maxBarThickness: 44,
    ...drawnIn(seriesColour(index)),
  }));
  return card(title, 'Over all launches', chart(title, 260, {
    type: 'bar',
    data: {labels: bars.map(row => row.cell.mode), datasets: datasets.filter(({data}) => data.some(Boolean))},
    options: {
      indexAxis: 'y',
      scales: {x: {stacked: true, ticks: ticksFor(metric)}, y: {stacked: true, grid: {display: false}}},
      plugins: {tooltip: valueTips(seconds => formatFigure(metric, seconds))},
    },
  }));
}

/**
 * @param {Row[]} sides
 * @param {import('dashboard/listing.js').Listing[]} listings
 * @param {(side: number, index: number) => void} showLine
 */
export function liveRegistersCard(sides, listings, showLine) {
  const pointsOf = (/** @type {number[]} */ counts) => counts.map((y, index) => ({x: index + 1, y}));
  const datasets = listings.flatMap(({liveVector, liveScalar}, side) => {
    const {mode} = sides[side].cell, strong = seriesColour(side), faint = `${strong}70`;
    return [
      {label: `${mode}, vector`, data: pointsOf(liveVector), borderWidth: 2, ...drawnIn(strong)},
      {label: `${mode}, scalar`, data: pointsOf(liveScalar), borderWidth: 1, ...drawnIn(faint)},
    ];
  });
  const length = Math.max(...listings.map(listing => listing.lines.length));
  return card('Live registers along the code', 'Estimated from the machine code. Click to see the instruction',
    chart('Live registers along the code', 260, {
      type: 'line',
      data: {datasets},
      options: {
        parsing: false,
        pointRadius: 0,
        interaction: {mode: 'nearest', intersect: false},
        scales: {x: axis('instruction', {type: 'linear', min: 1, max: length}), y: axis('registers', {min: 0})},
        plugins: {decimation: {enabled: true}},
        onClick: (/** @type {unknown} */ _, /** @type {any[]} */ [hit]) =>
          hit && showLine(hit.datasetIndex >> 1, datasets[hit.datasetIndex].data[hit.index].x - 1),
      },
    }));
}
