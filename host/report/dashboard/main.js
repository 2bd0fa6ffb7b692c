// Shows the view that the address names.
import {resetCharts} from 'dashboard/charts.js';
import {latest, time} from 'dashboard/data.js';
import {box, element, span} from 'dashboard/dom.js';
import {historyView} from 'dashboard/history_view.js';
import {kernelView} from 'dashboard/kernel_view.js';
import {modesView} from 'dashboard/modes_view.js';
import {overview} from 'dashboard/overview.js';
import {addressOf, currentRoute} from 'dashboard/route.js';
import {tableView} from 'dashboard/table_view.js';

const views = [
  {name: 'overview', tab: 'Overview', show: overview},
  {name: 'kernels', tab: 'Kernels', show: tableView},
  {name: 'modes', tab: 'Modes and targets', show: modesView},
  {name: 'history', tab: 'History', show: historyView},
  {name: 'kernel', show: kernelView},
];

/** @param {string} current */
function header(current) {
  const run = latest.runs[latest.runs.length - 1];
  const tabs = views.map(({name, tab}) =>
    tab && element('a', {href: addressOf(name), ariaCurrent: name === current ? 'page' : null}, tab));
  return box('bar', span('brand', 'regwave'), element('nav', {}, tabs),
    span('origin', [run.revision, run.date.slice(0, 10), run.device].filter(Boolean).join(' · ')),
    span('pill', time.label));
}

let shown = '';

function render() {
  const {view: name, choices} = currentRoute(), view = views.find(each => each.name === name) ?? views[0];
  const focused = document.activeElement?.id, scrolled = view.name === shown ? scrollY : 0;
  resetCharts();
  document.querySelector('header')?.replaceChildren(header(view.name));
  document.querySelector('main')?.replaceChildren(box('view', view.show(choices)));
  document.title = `${view.tab ?? document.querySelector('h1')?.textContent} · regwave`;
  if (focused) document.getElementById(focused)?.focus();
  scrollTo(0, scrolled);
  shown = view.name;
}

addEventListener('hashchange', render);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', render);
render();
