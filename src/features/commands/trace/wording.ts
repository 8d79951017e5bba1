import type { AssistantPart, Spend, UserPart } from '../../../plugin/index.ts';
import { formatBytes, formatCost, formatDuration } from '../../../util/index.ts';
import type { Fact } from './data.ts';

/** A log may have been edited or damaged, and reading it checks few of its numbers. */
export const amount = (value: unknown): number => (typeof value === 'number' && value > 0 ? value : 0);

export const duration = (ms: number): string => (ms < 1000 ? `${Math.round(ms)}ms` : formatDuration(ms));

export const grouped = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

export const counted = (count: number, noun: string): string => `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;

export const joined = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(' · ');

export const costText = (dollars: number | undefined): string | undefined =>
  typeof dollars === 'number' ? formatCost(dollars) : undefined;

/** Leaves out those that have no value. */
export const factsOf = (values: Record<string, string | false | undefined>): Fact[] =>
  Object.entries(values).flatMap(([label, value]): Fact[] => (value ? [[label, String(value)]] : []));

export function spendFacts({ model, usage, costUsd }: Spend): Fact[] {
  return factsOf({
    Model: model,
    'Input tokens': grouped(amount(usage.input)),
    'Cache read': grouped(amount(usage.cacheRead)),
    'Cache write': grouped(amount(usage.cacheWrite)),
    'Output tokens': grouped(amount(usage.output)),
    Cost: typeof costUsd === 'number' ? `$${costUsd.toFixed(4)}` : 'no known price',
  });
}

/** The words of a message, with a line in place of each image. */
export function contentText(parts: readonly (UserPart | AssistantPart)[]): string {
  return parts
    .flatMap((part) => {
      if (part.type === 'image') return `[${part.mediaType}, ${formatBytes(Math.floor(part.data.length * 0.75))}]`;
      return part.type === 'text' ? part.text : [];
    })
    .join('\n\n');
}

/** A field a line, and strings as they are: code is hard to read as JSON. */
export function inputText(input: unknown): string {
  return Object.entries(input ?? {})
    .map(([name, value]) => {
      const text = typeof value === 'string' ? value : JSON.stringify(value, null, 2);
      return `${name}:${text.includes('\n') ? '\n' : ' '}${text}`;
    })
    .join('\n');
}
