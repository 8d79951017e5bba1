import { sanitize, type View } from '../../../../service/portable.ts';
import { Diff } from './diff.tsx';
import { Link, Markdown } from './markdown.tsx';
import { Scroller } from './scroller.tsx';

/** Draws whatever a feature shows. */
export function Shown({ view, isWhole }: { view: View; isWhole?: boolean }) {
  switch (view.kind) {
    case 'markdown':
      return <Markdown text={view.text} />;
    case 'diff':
      return (
        <div class="stack">
          {view.files.map((file) => (
            <Diff file={file} isWhole={isWhole} />
          ))}
        </div>
      );
    case 'table':
      return (
        <Scroller label={view.title ?? 'Table'}>
          <table class="rows">
            {view.title && <caption>{view.title}</caption>}
            <tbody>
              {view.rows.map((row) => (
                <tr>
                  {row.map((cell) => (
                    <td>{sanitize(cell)}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </Scroller>
      );
    case 'text': {
      const lines = sanitize(view.text).split('\n');
      // Columns that were lined up with spaces need letters of one width.
      const isAligned = lines.some((line) => /\S {2,}\S/.test(line));
      return (
        <div class={isAligned ? 'lines aligned' : 'lines'}>
          {lines.map((line, at) => (
            <div class={view.tones?.[at]} style={isAligned ? { '--lead': `${lastColumnOf(line)}ch` } : undefined}>
              {/^https?:\/\/\S+$/.test(line) ? <Link href={line}>{line}</Link> : line}
            </div>
          ))}
        </div>
      );
    }
  }
}

const lastColumnOf = (line: string): number => /^.* {2}(?=\S)/.exec(line)?.[0].length ?? 0;
