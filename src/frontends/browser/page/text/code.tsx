import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { IconButton } from '../icon.tsx';
import { Scroller } from './scroller.tsx';

const MAX_COLOURED_CHARS = 50_000;
/** Code that is still arriving is coloured this often. What came since is plain. */
const COLOUR_MS = 80;
const COPIED_MS = 1500;

export function CodeBlock({ code, language }: { code: string; language: string }) {
  const [coloured, setColoured] = useState<{ code: string; spans: ComponentChildren }>();
  const [latest] = useState({ code, language, isDue: false });
  Object.assign(latest, { code, language });
  useEffect(() => {
    if (!language || latest.isDue || code.length > MAX_COLOURED_CHARS) return;
    latest.isDue = true;
    setTimeout(
      async () => {
        const library = await import('./highlight.ts').catch(() => undefined);
        latest.isDue = false;
        const spans = library?.highlight(latest.code, latest.language);
        if (spans)
          setColoured({
            code: latest.code,
            spans: spans.map(({ text, scope }) => (scope ? <span class={scope}>{text}</span> : text)),
          });
      },
      coloured ? COLOUR_MS : 0,
    );
  }, [code, language]);
  return (
    <div class="code">
      <div class="code-head">
        <span>{language}</span>
        <CopyButton text={code} label="Copy the code" />
      </div>
      <Scroller label="Code">
        <pre>
          {coloured && code.startsWith(coloured.code) ? [coloured.spans, code.slice(coloured.code.length)] : code}
        </pre>
      </Scroller>
    </div>
  );
}

function CopyButton({ text, label }: { text: string; label: string }) {
  const [isCopied, setCopied] = useState(false);
  // Absent without HTTPS or loopback.
  if (!navigator.clipboard) return null;
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  };
  return <IconButton icon={isCopied ? 'check' : 'copy'} label={isCopied ? 'Copied' : label} onClick={copy} />;
}
