// Two listings side by side. Only the rows in sight are in the document.
import {box, span} from 'dashboard/dom.js';
import {align, mnemonicOf} from 'dashboard/listing.js';

/** @typedef {import('dashboard/listing.js').Listing} Listing */

const RowHeight = 20, VisibleRows = 30, SpareRows = 20;

/** Each line that a branch goes to gets a label. @param {Listing} listing */
function withLabels(listing) {
  const targets = new Map(listing.branches), ordered = [...new Set(targets.values())].sort((a, b) => a - b);
  return {...listing, targets, labels: new Map(ordered.map((line, number) => [line, `L${number}`]))};
}

/** @param {string} line */
function kindOf(line) {
  if (/^scratch_|^buffer_.* s\[0:3\]/.test(line)) return 'scratch';
  return /^v_accvgpr|^v_(read|write)lane/.test(line) ? 'copy' : '';
}

/** @param {ReturnType<typeof withLabels>} side @param {number} index @param {string} tone */
function lineOf(side, index, tone) {
  if (index < 0) return box('line gap');
  const text = side.lines[index], mnemonic = mnemonicOf(text), target = side.labels.get(side.targets.get(index) ?? -1);
  const line = box(`line ${tone}`, span('gutter', index + 1), span('gutter', side.liveVector[index]),
    span('label', side.labels.get(index)), span(`mnemonic ${kindOf(text)}`, mnemonic),
    target ? ` ${target}` : text.slice(mnemonic.length));
  line.title = text;
  return line;
}

/**
 * @param {string[]} names
 * @param {Listing[]} listings The left and the right.
 * @returns {{node: HTMLElement, showLine: (side: number, index: number) => void}}
 */
export function sideBySide(names, listings) {
  const sides = listings.map(withLabels), rows = align(listings[0].lines, listings[1].lines);
  const content = box('lines'), frame = box('assembly', content);
  content.style.height = `${rows.length * RowHeight}px`;
  frame.style.maxHeight = `${VisibleRows * RowHeight}px`;
  let marked = -1;

  /** @param {[number, number]} row @param {number} position */
  function rowOf([left, right], position) {
    const differs = mnemonicOf(sides[0].lines[left] ?? '') !== mnemonicOf(sides[1].lines[right] ?? '');
    const row = box(position === marked ? 'pair marked' : 'pair', lineOf(sides[0], left, differs ? 'only-left' : ''),
      lineOf(sides[1], right, differs ? 'only-right' : ''));
    Object.assign(row.style, {top: `${position * RowHeight}px`, height: `${RowHeight}px`});
    return row;
  }
  function draw() {
    const first = Math.max(0, Math.floor(frame.scrollTop / RowHeight) - SpareRows);
    const inSight = rows.slice(first, first + VisibleRows + 2 * SpareRows);
    content.replaceChildren(...inSight.map((row, index) => rowOf(row, first + index)));
  }
  frame.onscroll = draw;
  draw();

  const headings = names.map((name, side) =>
    box('', span(`swatch side-${side}`), `${name}: ${sides[side].lines.length} instructions`));
  return {
    node: box('', box('sides', headings), frame),
    showLine(side, index) {
      marked = rows.findIndex(row => row[side] === index);
      frame.scrollTop = (marked - VisibleRows / 2) * RowHeight;
      frame.scrollIntoView({block: 'nearest'});
      draw();
    },
  };
}
