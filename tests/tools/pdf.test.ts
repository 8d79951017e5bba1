import { imageMeta } from 'image-meta';
import { expect, test } from 'vitest';
import { pdf } from '../support/pdf.ts';
import { project } from '../support/project.ts';
import { drive, failure, read, session, toolTurns } from './drive.ts';

const pictures = (p) => toolTurns(p).map(({ images }) => images.length);
const TOKEN = `ghp_${'Zx81Kq0Lm3Np5Rs7Tv9Wy2Ab4Cd6Ef8Gh0Jk'}`;

test('a PDF is read by page, whatever its name, with a picture of a scan or of a lone page', async () => {
  const book = pdf(['One.', '', 'Three.']);
  const { p, results } = await session({ 'book.pdf': `\r\n${book}`, download: book, 'key.pdf': pdf([TOKEN]) }, [
    [read('book.pdf'), read('download', { pages: '3, 1' }), read('download', { pages: '3' }), read('key.pdf')],
  ]);
  expect(results.map((text) => text.replace(/\s+/g, ' '))).toEqual([
    '[Page 1 of 3] One. [Page 2 of 3] [Page 3 of 3] Three.',
    '[Page 1 of 3] One. [Page 3 of 3] Three.',
    '[Page 3 of 3] Three.',
    expect.stringMatching(/^\[Page 1 of 1\] \[secret:/),
  ]);
  // A picture would show the secret.
  expect(pictures(p)).toEqual([1, 0, 1, 0]);
  expect(imageMeta(Buffer.from(toolTurns(p)[0].images[0].data, 'base64'))).toMatchObject({ width: 1082, height: 1400 });
});

test('a long PDF says where to go on, and one that cannot be read says why', async () => {
  const files = {
    'scan.pdf': pdf(Array(7).fill(''), { bookmarks: { Index: 7 } }),
    'locked.pdf': pdf(['Secret'], { isEncrypted: true }),
    'torn.pdf': '%PDF-1.7\n1 0 obj',
  };
  const { p, results } = await session(files, [
    [read('scan.pdf'), read('scan.pdf', { pages: '9-' }), read('scan.pdf', { pages: 'last' })],
    [read('locked.pdf'), read('torn.pdf')],
  ]);
  expect(results).toEqual([
    expect.stringMatching(/Page 5 of 7\]\s+\[Contents, by page\]\nIndex: 7\n\[Continue with pages "6-7"\.\]$/),
    failure('has only 7 pages'),
    failure('pages must be like'),
    failure('it is encrypted'),
    failure("it can't be read as a PDF"),
  ]);
  expect(pictures(p)[0]).toBe(5);
});

test("a table's cells keep their columns, and comments are given", async () => {
  const rows = 'Item) Tj 120 0 Td (Debit) Tj 120 0 Td (Credit) Tj -240 -14 Td (Salary) Tj 240 0 Td (900';
  const { results } = await session({ 'a.pdf': pdf([rows], { comment: 'Too low?' }) }, [read('a.pdf')]);
  expect(results[0].split('\n').slice(1)).toEqual([
    'Item                Debit               Credit',
    'Salary                                  900',
    '[Comment: Too low?]',
  ]);
});

test('a model that cannot see is told that a page is a scan', async () => {
  const p = await project({
    model: 'blind',
    files: { 'scan.pdf': pdf(['']), '~/.harness-code/config.json': { models: { blind: { images: false } } } },
  });
  expect(await drive(p, [read('scan.pdf')])).toEqual(['[Page 1 of 1]\n(It has no text: it is blank or a scan.)']);
});
