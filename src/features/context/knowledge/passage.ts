import type { Context } from '../../../plugin/index.ts';
import { displayPath } from '../../../util/index.ts';
import { type Staleness, stalenessOf } from './files.ts';
import type { StoredChunk } from './library.ts';
import type { Scope } from './places.ts';

/** What a search gives, and what `--json` prints. */
export interface Passage {
  file: string;
  heading: string;
  /** An HTML page has neither this nor `page`, since its text does not follow the lines of its source. */
  lines?: [first: number, last: number];
  page?: number;
  text: string;
  score: number;
  library: Scope;
  /** What has become of the file since it was ingested. */
  stale?: Staleness;
}

export async function passageOf(
  { document, heading, first, last, text, score, scope }: Found,
  context: Context,
): Promise<Passage> {
  const { path, format } = document;
  return {
    file: displayPath(path, context.cwd),
    heading,
    lines: format === 'markdown' || format === 'text' ? [first, last] : undefined,
    page: format === 'pdf' ? first : undefined,
    text,
    score: Number(score.toFixed(3)),
    library: scope,
    stale: await stalenessOf(document, context),
  };
}

export function whereIs({ file, lines, page }: Passage): string {
  if (lines) return `${file}:${[...new Set(lines)].join('-')}`;
  return page ? `${file}, page ${page}` : file;
}

const STALE = {
  changed: 'The file has changed since it was ingested.',
  gone: 'The file is no longer there.',
};

export const warningFor = ({ stale }: Passage): string | undefined => stale && STALE[stale];

export interface Found extends StoredChunk {
  scope: Scope;
  score: number;
}
