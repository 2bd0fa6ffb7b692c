// The charts of one kernel's page. `sides` are its rows in the two modes that the reader compares.
import {axis, chart, colour, drawnIn, seriesColour, valueTips} from 'dashboard/charts.js';
import {distinct, metricNamed, results} from 'dashboard/data.js';
import {card, note} from 'dashboard/dom.js';
import {formatFigure} from 'dashboard/format.js';

/** @typedef {import('dashboard/data.js').Row} Row */

/** AGPRs follow the VGPRs in one file, on a boundary of four. @param {Record<string, number>} figures */
const vectorRegisters = ({vgprs, agprs}) => (agprs ? Math.ceil(vgprs / 4) * 4 + agprs : vgprs);

/** @param {Row[]} sides */
export function occupancyCard(sides) {
  const {cell, kernel} = sides[1], budgets = results.budgets[`${cell.target}/${kernel.waveSize}`];
  if (!budgets) return card('Occupancy', '', note('This target is not known.'));
  const most = ['hardware', 'VGPRs'].includes(kernel.limit ?? '') ? budgets.length : kernel.figures.occupancy;
  const steps = budgets.slice(0, most)
    .flatMap((budget, index) => {
      const from = index + 1 < most ? budgets[index + 1] : 0;
      return from < budget ? [{x: budget, y: index + 1}, {x: from, y: index + 1}] : [];
    });
  const curve = {label: 'limit', data: steps, showLine: true, pointRadius: 0, borderWidth: 1.5, ...drawnIn(colour('muted'))};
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
  const title = 'Where the modelled time goes', rows = distinct(sides);
  const causes = distinct(rows.flatMap(row => Object.keys(row.kernel.causes ?? {})));
  if (causes.length === 0) return card(title, '', note('These results have no breakdown for this kernel.'));
  const format = (/** @type {number} */ seconds) => formatFigure(metricNamed('modelled_seconds'), seconds);
  const datasets = causes.sort().map((cause, index) => ({
    label: cause.replaceAll('_', ' '),
    data: rows.map(row => row.kernel.causes?.[cause] ?? 0),
    maxBarThickness: 44,
    ...drawnIn(seriesColour(index)),
  }));
  return card(title, 'Over all launches', chart(title, 260, {
    type: 'bar',
    data: {labels: rows.map(row => row.cell.mode), datasets: datasets.filter(({data}) => data.some(Boolean))},
    options: {
      indexAxis: 'y',
      scales: {x: {stacked: true, ticks: {callback: format, maxTicksLimit: 7}}, y: {stacked: true, grid: {display: false}}},
      plugins: {tooltip: valueTips(format)},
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
  const datasets = listings.flatMap((listing, side) => [
    {label: `${sides[side].cell.mode}, vector`, data: pointsOf(listing.liveVector), borderWidth: 2, ...drawnIn(seriesColour(side))},
    {label: `${sides[side].cell.mode}, scalar`, data: pointsOf(listing.liveScalar), borderWidth: 1, ...drawnIn(`${seriesColour(side)}70`)},
  ]);
  const length = Math.max(...listings.map(listing => listing.lines.length));
  return card('Live registers along the code', 'Estimated from the machine code. Click to see the instruction',
    chart('Live registers along the code', 260, {
      type: 'line',
      data: {datasets},
      options: {
        parsing: false,
        pointRadius: 0,
        interaction: {mode: 'nearest', intersect: false},
        scales: {x: axis('instruction', {type: 'linear', min: 1, max: length}), y: axis('registers', {beginAtZero: true})},
        plugins: {decimation: {enabled: true}},
        onClick: (/** @type {unknown} */ _, /** @type {any[]} */ [hit]) =>
          hit && showLine(hit.datasetIndex >> 1, hit.element.$context.parsed.x - 1),
      },
    }));
}
