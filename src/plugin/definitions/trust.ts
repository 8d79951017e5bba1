// What in a project's skills and agents waits for trust.
import { mentionsGuard } from '../../config/hook-events.ts';
import { hasBeenTrusted } from '../../config/trust.ts';
import type { Setup } from '../../core/setup.ts';
import type { Definition, Entry, Format } from './format.ts';

const linkOf = ({ file }: Entry<unknown>): string | undefined => file.outside && `a link to ${file.outside}`;

function powersOf<D extends Definition>({ file, definition }: Entry<D>, format: Format<D>): string | undefined {
  if (file.place.scope !== 'project' || !(definition?.allow?.length || definition?.hooks)) return undefined;
  const withoutSecrets = (key: string, value: unknown): unknown =>
    key === 'headers' ? '(hidden)' : key === 'url' ? String(value).replace(/(?<=\/\/)[^/]*@|\?.*/g, '') : value;
  return format.describePowers(definition, file, `has the hooks ${JSON.stringify(definition.hooks, withoutSecrets)}`);
}

export const trustItems = <D extends Definition>(entry: Entry<D>, format: Format<D>): string[] =>
  [linkOf(entry), powersOf(entry, format)].filter((item) => item !== undefined);

/** What is left of an entry in force. In a project that was once trusted, it does not run without its guards. */
export function asTrusted<D extends Definition>(
  entry: Entry<D>,
  format: Format<D>,
  isTrusted: (item: string) => boolean,
  setup: Setup,
): Entry<D> {
  const { file, definition } = entry;
  const [link, powers] = [linkOf(entry), powersOf(entry, format)];
  if (link && !isTrusted(link))
    return { file, untrusted: `it leads out of the project, to ${file.outside}, which needs trust` };
  if (!definition || !powers || isTrusted(powers)) return entry;
  if (mentionsGuard(JSON.stringify(definition.hooks) ?? '') && hasBeenTrusted(setup))
    return { file, untrusted: 'it has a guard, which needs trust' };
  const held = [definition.allow?.length && 'allowed-tools', definition.hooks && 'hooks'].filter(Boolean);
  const untrusted = `it has ${held.join(' and ')}, which needs trust`;
  const flaws = [...definition.flaws, untrusted];
  return { file, untrusted, definition: { ...definition, allow: [], hooks: undefined, flaws } };
}
