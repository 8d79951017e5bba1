import { expect, test } from 'vitest';
import { call } from '../support/project.ts';
import { containing, edit, failure, read, session, toolTurns } from './drive.ts';

const code = (id, source, outputs = []) => ({
  cell_type: 'code',
  execution_count: 1,
  id,
  metadata: {},
  outputs,
  source: [source],
});
const printed = (text) => ({ output_type: 'stream', name: 'stdout', text: [text] });
const notebook = (cells, minor = 5) =>
  `${JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: minor }, null, 1)}\n`;
const change = (input) => call('NotebookEdit', { notebook_path: 'n.ipynb', ...input });
const changed = (text, ...steps) => session({ 'n.ipynb': text }, [read('n.ipynb'), ...steps]);
const cellsOf = (p) => JSON.parse(p.read('n.ipynb')).cells;

test('a notebook is shown as cells with ids and short outputs, however much it stores', async () => {
  const plot = { output_type: 'display_data', data: { 'image/png': 'A'.repeat(2e6), 'text/plain': ['<Figure>'] } };
  const error = { output_type: 'error', ename: 'KeyError', evalue: 'k', traceback: [] };
  const { results } = await changed(
    notebook([code('a', 'plot()', [plot, error]), code('b', 'loop()', [printed('row\n'.repeat(1e5))])]),
  );
  expect(results[0]).toContain(
    '1|<cell id="a" type="code">\n2|plot()\n3|<output>\n4|<Figure> [picture 1]\n5|KeyError: k',
  );
  expect(results[0]).toContain('characters left out');
  expect(results[0].length).toBeLessThan(3000);
});

test('replacing a cell clears its outputs and leaves every other byte alone', async () => {
  const withNumber = (cells) => notebook(cells).replace('"metadata": {}', '"metadata": {"n": 1.0, "s": "\\u00e9"}');
  const first = code('a', 'one', [printed('1')]);
  const { p } = await changed(
    withNumber([first, code('b', 'two', [printed('2')])]),
    change({ cell_id: 'b', new_source: 'x\ny' }),
  );
  expect(p.read('n.ipynb')).toBe(
    withNumber([first, { ...code('b', ''), execution_count: null, source: ['x\n', 'y'] }]),
  );
});

test('cells are inserted, retyped and deleted', async () => {
  const { p } = await changed(notebook([code('a', 'one'), code('b', 'two')]), [
    change({ edit_mode: 'insert', cell_type: 'markdown', new_source: '# Title' }),
    change({ edit_mode: 'insert', cell_id: 'a', new_source: 'between' }),
    change({ cell_id: 'a', cell_type: 'markdown', new_source: 'prose' }),
    change({ edit_mode: 'delete', cell_id: 'b' }),
  ]);
  expect(cellsOf(p)).toEqual([
    { cell_type: 'markdown', id: expect.any(String), metadata: {}, source: ['# Title'] },
    { cell_type: 'markdown', id: 'a', metadata: {}, source: ['prose'] },
    { ...code(expect.any(String), 'between'), execution_count: null },
  ]);
});

test('cells of an older notebook go by position, and are given no ids', async () => {
  const { p, results } = await changed(
    notebook([code(undefined, 'one')], 2),
    change({ edit_mode: 'insert', cell_id: 'cell-0', new_source: 'two' }),
  );
  expect(results).toEqual([containing('id="cell-0"'), 'Inserted cell cell-1 at the end.']);
  expect(cellsOf(p).map(({ id, source }) => [id, ...source])).toEqual([
    [undefined, 'one'],
    [undefined, 'two'],
  ]);
});

test('a wrong edit of a notebook says what is wrong and changes nothing', async () => {
  const text = notebook([code('a', 'one')]);
  const { p, results } = await changed(text, [
    edit('n.ipynb', 'one', 'two'),
    change({ cell_id: 'z', new_source: 'x' }),
    change({ new_source: 'x' }),
    change({ cell_id: 'a' }),
  ]);
  expect(results.slice(1)).toEqual([
    failure('NotebookEdit'),
    failure('no cell "z". The cells are a.'),
    failure('cell_id is required'),
    failure('new_source is required'),
  ]);
  expect(p.read('n.ipynb')).toBe(text);
});

test('a broken notebook can be read and mended as text', async () => {
  const { p, results } = await changed('{"cells": [}', change({ cell_id: 'a' }), edit('n.ipynb', '[', '[]'));
  expect(results).toEqual(['1|{"cells": [}', failure('not a Jupyter notebook'), 'Edited n.ipynb.']);
  expect(cellsOf(p)).toEqual([]);
});

test("a notebook's outputs show a plot, rich text and where an error arose", async () => {
  const dot = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
  const shown = (data) => ({ output_type: 'display_data', data });
  const traceback = ['\x1b[0;31mFile lib.py:12\x1b[0m', 'KeyError: k'];
  const outputs = [
    shown({ 'image/png': `${dot}\n` }),
    shown({ 'text/markdown': ['**0.93**'], 'text/plain': ['<IPython.core.display.Markdown object>'] }),
    { output_type: 'error', ename: 'KeyError', evalue: 'k', traceback },
  ];
  const { p, results } = await changed(notebook([code('a', 'f()', outputs)]), read('n.ipynb', { limit: 2 }));
  expect(results[0]).toContain(
    '4|[picture 1]\n5|**0.93** [text/markdown]\n6|File lib.py:12\n7|KeyError: k\n8|</output>',
  );
  expect(toolTurns(p).map(({ images }) => images.length)).toEqual([1, 0]);
});

test('cells are appended in order, and one that goes to the top is said to', async () => {
  const append = (new_source) => change({ edit_mode: 'insert', cell_id: 'end', new_source });
  const { p, results } = await changed(notebook([]), [
    append('one'),
    append('two'),
    change({ edit_mode: 'insert', new_source: 'zero' }),
  ]);
  expect(cellsOf(p).flatMap(({ source }) => source)).toEqual(['zero', 'one', 'two']);
  expect(results[3]).toContain('at the top. To append, give cell_id "end".');
});

test('once the cells of an older notebook have moved, an id from before changes none of them', async () => {
  const replace = change({ cell_id: 'cell-1', new_source: 'new' });
  const { p, results } = await changed(
    notebook(
      ['a', 'b', 'c'].map((source) => code(undefined, source)),
      2,
    ),
    change({ edit_mode: 'delete', cell_id: 'cell-0' }),
    replace,
  );
  expect(results.slice(1)).toEqual([containing('other ids'), failure('Read it again')]);
  expect(cellsOf(p).flatMap(({ source }) => source)).toEqual(['b', 'c']);
});
