// Draws the `Trace` of data.ts. The session's text enters the page only as textContent.
const TURNS_A_PAGE = 50;
const STEPS_A_PAGE = 100;
/** Up to this many rows, what a filter finds is unfolded at once. */
const UNFOLDED_MATCHES = 300;
const CHART_WIDTH = 1000;
const LANE_TOPS = { input: 6, model: 36, tool: 66 };

const byId = (id) => document.getElementById(id);
const trace = JSON.parse(byId('data').textContent);
const everyStep = trace.turns.flatMap((turn) => turn.steps);
const REWRITES = ['Compaction', 'Undo', 'Redo', 'Rewrite'];

function text(tag, className, content = '') {
  return Object.assign(document.createElement(tag), { className, textContent: content });
}

function box(tag, className, ...children) {
  const node = text(tag, className);
  node.append(...children.filter(Boolean));
  return node;
}

/** A fold whose content is made when it is first opened. `unfold` opens it without waiting for an event. */
function fold(className, heading, makeContent) {
  const node = box('details', className, box('summary', '', ...heading));
  const fill = () => node.open && node.children.length === 1 && node.append(makeContent());
  node.addEventListener('toggle', fill);
  node.unfold = () => {
    node.open = true;
    fill();
  };
  return node;
}

/** A list of which one page exists at a time. `reveal` turns to an item, and gives its element. */
function paged(items, size, noun, draw) {
  const list = text('div', 'list');
  const last = Math.ceil(items.length / size) - 1;
  const place = text('span', 'place');
  let page = 0;
  const moves = Object.entries({ First: () => 0, Previous: () => page - 1, Next: () => page + 1, Last: () => last });
  const buttons = moves.map(([label, target]) => {
    const button = text('button', '', label);
    button.addEventListener('click', () => button.ariaDisabled === 'false' && turnTo(target()));
    return button;
  });
  function turnTo(wanted) {
    page = wanted;
    list.replaceChildren(...items.slice(page * size, (page + 1) * size).map(draw));
    place.textContent = `${page * size + 1}–${page * size + list.children.length} of ${items.length} ${noun}`;
    // A button that was really disabled would lose the keyboard's focus.
    for (const [at, button] of buttons.entries()) button.ariaDisabled = String(page === (at < 2 ? 0 : last));
  }
  turnTo(0);
  const pager = last > 0 && box('nav', 'pager', place, ...buttons);
  if (pager) pager.ariaLabel = `Pages of ${noun}`;
  const node = box('div', 'paged', pager, list);
  node.reveal = (index) => {
    if (Math.floor(index / size) !== page) turnTo(Math.floor(index / size));
    return list.children[index % size];
  };
  return node;
}

const extentOf = (steps) =>
  steps.reduce(([from, to], { x, ms }) => [Math.min(from, x), Math.max(to, x + ms)], [Infinity, 0]);
const badge = (problem) => problem && text('span', 'badge', problem);

function drawBar(step, [from, to]) {
  const percent = (part, whole) => `${Math.min(100, (part / Math.max(1, whole)) * 100)}%`;
  const bar = text('span', step.problem ? 'bar problem' : 'bar');
  bar.style.left = percent(step.x - from, to - from);
  bar.style.width = percent(step.ms, to - from);
  if (step.firstMs) bar.appendChild(text('span', 'wait')).style.width = percent(step.firstMs, step.ms);
  return box('span', 'track', bar);
}

function drawDetail({ time, facts, texts }) {
  const all = [['Began', new Date(time).toLocaleString()], ...facts];
  return box(
    'div',
    'detail',
    box('dl', '', ...all.map(([label, value]) => box('div', '', text('dt', '', label), text('dd', '', value)))),
    ...texts.flatMap(([label, value]) => [text('h2', '', label), text('pre', '', value)]),
  );
}

function drawStep(step, turn, extent) {
  const heading = [
    text('span', 'name', step.name),
    box('span', 'what', badge(step.problem), text('span', 'words', step.summary)),
    text('span', 'figures', step.figures),
    drawBar(step, extent),
  ];
  const node = fold(`step ${step.lane}`, heading, () => drawDetail(step));
  node.addEventListener('focusin', () => markHere([step]));
  return box('div', '', step !== turn.steps[0] && drawIdle(step), node);
}

const drawIdle = ({ idle }) => idle && text('p', 'idle', `idle for ${idle}`);

function drawTurn({ turn, steps }, isOpen) {
  const heading = [
    text('span', 'number', turn.number),
    box('span', 'what', badge(turn.problem), text('span', 'words', turn.title)),
    text('span', 'figures', turn.figures),
  ];
  const node = fold(turn.number ? 'turn' : 'turn between', heading, () => {
    const extent = extentOf(turn.steps);
    return paged(steps, STEPS_A_PAGE, 'steps', (step) => drawStep(step, turn, extent));
  });
  node.firstChild.addEventListener('focus', () => markHere(turn.steps));
  if (isOpen) node.unfold();
  return box('div', '', drawIdle(turn.steps[0]), node);
}

/** A rectangle of the chart. By default it is never too thin to see. */
function shape(x, ms, top, height, least = everyStep.length > 500 ? 0.6 : 2.5) {
  const scale = CHART_WIDTH / trace.axis.length;
  const width = Math.max(least, ms * scale);
  return `M${Math.min(x * scale, CHART_WIDTH - width).toFixed(1)} ${top}h${width.toFixed(1)}v${height}h-${width.toFixed(1)}z`;
}

const paint = (name, shapes) => document.querySelector(`#chart .${name}`).setAttribute('d', [...shapes].join(''));

function markHere(steps) {
  const [from, to] = extentOf(steps);
  paint('here', [shape(from, to - from, 0, 90)]);
}

/** One path a colour, so that a long session adds no elements. */
function drawChart(steps) {
  const paths = Object.fromEntries(
    ['input', 'model', 'tool', 'session', 'wait', 'problem'].map((name) => [name, new Set()]),
  );
  for (const { lane, name, x, ms, firstMs, problem } of steps) {
    if (lane !== 'session') paths[problem ? 'problem' : lane].add(shape(x, ms, LANE_TOPS[lane], 18));
    else if (problem || REWRITES.includes(name)) paths[problem ? 'problem' : lane].add(shape(x, 0, 0, 90));
    if (firstMs) paths.wait.add(shape(x, firstMs, LANE_TOPS.model, 18, 0));
  }
  for (const [name, shapes] of Object.entries(paths)) paint(name, shapes);
}

function matches(step, words, kind) {
  if (kind && !(kind === 'problem' ? step.problem : step.lane === kind)) return false;
  if (words.length === 0) return true;
  step.searched ??= [step.name, step.summary, step.problem, ...[...step.facts, ...step.texts].map(([, value]) => value)]
    .join('\n')
    .toLowerCase();
  return words.every((word) => step.searched.includes(word));
}

/** The turns that the filter leaves, each with its steps that match. */
let shown = [];

function applyFilter() {
  const words = byId('filter').value.toLowerCase().split(/\s+/).filter(Boolean);
  const kind = byId('kind').value;
  const isFiltered = words.length > 0 || kind !== '';
  shown = trace.turns
    .map((turn) => ({ turn, steps: turn.steps.filter((step) => matches(step, words, kind)) }))
    .filter(({ steps }) => steps.length > 0);
  const steps = shown.flatMap((entry) => entry.steps);
  const isOpen = ({ turn }) =>
    isFiltered ? steps.length <= UNFOLDED_MATCHES : turn === trace.turns.findLast(({ number }) => number);
  byId('count').textContent = `${isFiltered ? `${steps.length} of ` : ''}${everyStep.length} steps`;
  byId('turns').replaceChildren(
    shown.length > 0
      ? paged(shown, TURNS_A_PAGE, 'turns', (entry) => drawTurn(entry, isOpen(entry)))
      : text('p', 'empty', isFiltered ? 'Nothing matches.' : 'Nothing has happened yet.'),
  );
  drawChart(steps);
}

/** Opens the step that is nearest to a click on the chart, in the lane of the click if that has any. */
function jump({ clientX, clientY }) {
  const { left, top, width, height } = byId('chart').getBoundingClientRect();
  const x = ((clientX - left) / width) * trace.axis.length;
  const lane = Object.keys(LANE_TOPS)[Math.floor(((clientY - top) / height) * 3)];
  let best;
  for (const [turnAt, { steps }] of shown.entries()) {
    for (const [stepAt, step] of steps.entries()) {
      const distance = Math.max(step.x - x, x - step.x - step.ms, 0) + (step.lane === lane ? 0 : trace.axis.length);
      if (!best || distance < best.distance) best = { distance, turnAt, stepAt };
    }
  }
  if (!best) return;
  const turn = byId('turns').firstChild.reveal(best.turnAt).lastChild;
  turn.unfold();
  const step = turn.lastChild.reveal(best.stepAt).lastChild;
  step.unfold();
  step.firstChild.focus();
}

function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const isTyping = target.matches('input, select');
  const move = isTyping ? target.id === 'filter' && key === 'ArrowDown' && 1 : { j: 1, k: -1 }[key];
  const onRow = target.matches('summary');
  const by = move || (onRow && { ArrowDown: 1, ArrowUp: -1 }[key]);
  if (by) {
    const rows = [...document.querySelectorAll('.turn > summary, .turn[open] .step > summary')];
    rows[rows.indexOf(target) + by]?.focus();
  } else if (onRow && (key === 'ArrowRight' || key === 'ArrowLeft')) target.parentNode.open = key === 'ArrowRight';
  else if (key === '/' && !isTyping) byId('filter').focus();
  else return;
  event.preventDefault();
}

function drawHeader() {
  const { title, about, warning, totals, axis } = trace;
  const began = everyStep[0] ? [new Date(everyStep[0].time).toLocaleString()] : [];
  document.title = `${title} · trace`;
  byId('title').textContent = title;
  byId('about').textContent = [...began, ...about].join(' · ');
  Object.assign(byId('warning'), { textContent: warning ?? '', hidden: !warning });
  for (const [label, value, detail] of totals)
    byId('totals').append(box('div', '', text('dt', '', label), text('dd', 'value', value), text('dd', '', detail)));
  byId('ticks').append(...axis.ticks.map((tick) => text('span', '', tick)));
  paint(
    'gap',
    axis.gaps.map(({ x, width }) => shape(x, width, 0, 90, 0)),
  );
}

drawHeader();
applyFilter();
byId('filter').addEventListener('input', applyFilter);
byId('kind').addEventListener('change', applyFilter);
byId('chart').addEventListener('click', jump);
document.addEventListener('keydown', onKey);
for (const id of ['fold', 'unfold'])
  byId(id).addEventListener('click', () => {
    for (const turn of document.querySelectorAll('.turn')) turn.open = id === 'unfold';
  });
