import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Lexer, walkTokens } from 'marked';
import { expect, test } from 'vitest';
import { ROOT } from '../support/paths.ts';

const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const filesIn = (folder, pattern) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .map((file) => join(folder, file))
    .filter((file) => pattern.test(file));

const PAGES = ['README.md', 'CHANGELOG.md', 'CONTRIBUTING.md', 'evals/README.md', ...filesIn('docs', /\.md$/)];

function tokensOf(file, ...types) {
  const found = [];
  walkTokens(Lexer.lex(read(file)), (token) => void (types.includes(token.type) && found.push(token)));
  return found;
}

/** The anchors that GitHub gives a page's headings. */
const anchorsOf = (file) =>
  tokensOf(file, 'heading').map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

const LINKS = PAGES.flatMap((page) =>
  tokensOf(page, 'link', 'image')
    .filter(({ href }) => !/^\w+:/.test(href))
    .map(({ href }) => {
      const [path, anchor] = href.split('#');
      return { page, target: path ? join(dirname(page), path) : page, anchor };
    }),
);

const isBroken = ({ target, anchor }) =>
  !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));

test('every link in the docs leads to a file and a heading that exist', () => {
  expect(LINKS.filter(isBroken)).toEqual([]);
});

test('every page of the manual that the code names exists', () => {
  const mentions = ['src', 'scripts', 'bench', 'examples']
    .flatMap((folder) => filesIn(folder, /\.(?:tsx?|mjs)$/))
    .flatMap((page) =>
      [...read(page).matchAll(/(?<![\w/@])(docs\/[\w/-]+\.md)(?:#([\w-]+))?/g)].map(([, target, anchor]) => ({
        page,
        target,
        anchor,
      })),
    );
  expect(mentions.filter(isBroken)).toEqual([]);
});

test("the README's index lists every guide", () => {
  const listed = LINKS.filter(({ page }) => page === 'README.md').map(({ target }) => target);
  expect(listed).toEqual(expect.arrayContaining(PAGES.filter((page) => dirname(page) === 'docs')));
});
