// The browser front end's page, as files of its own that the command serves and never loads.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { directImports } from './barrels.mjs';

const SOURCE = 'src/frontends/browser/page';

/** Splitting would do this too, but leaves a shared chunk that the page must fetch before it can start. */
const highlighterApart = {
  name: 'highlighter-apart',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\.\/highlight\.ts$/ }, () => ({ path: './highlight.js', external: true })),
};

/** Gives the paths of what went into it. */
export async function buildPage(root, outdir) {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: {
      page: `${SOURCE}/main.tsx`,
      highlight: `${SOURCE}/text/highlight.ts`,
      style: `${SOURCE}/styles/index.css`,
    },
    outdir,
    bundle: true,
    format: 'esm',
    plugins: [highlighterApart, directImports],
    target: 'es2023',
    minify: true,
    legalComments: 'none',
    metafile: true,
  });
  for (const name of ['index.html', 'icon.svg']) copyFileSync(join(root, SOURCE, name), join(outdir, name));
  return Object.keys(metafile.inputs);
}
