import type { Redirect } from 'unbash';
import { type Arg, PIPE, plain } from './words.ts';

const OUTPUT = /^\/dev\/(?:stdout|stderr|fd\/[12])$/;
const INPUT = /^\/dev\/(?:stdin|fd\/0)$/;

/**
 * Writing to /dev/stdin or /dev/stdout opens the file behind that descriptor anew, even one that was opened to be read.
 * So a file that is read must stay on descriptor 0, and nothing may write there.
 */
function mixesStreams({ operator, descriptor }: Redirect, value: string): boolean {
  if (operator === '<')
    return descriptor !== undefined && !(descriptor.type === 'FileDescriptor' && descriptor.value === 0);
  return INPUT.test(value) || (operator.endsWith('&') && value === '0');
}

/** Whether it opens no file. */
export function isHarmlessRedirect(redirect: Redirect, target: Arg): boolean {
  const value = plain(target) ?? '';
  if (mixesStreams(redirect, value)) return false;
  const isDevice = value === '/dev/null' || value === PIPE || OUTPUT.test(value) || INPUT.test(value);
  return isDevice || (redirect.operator.endsWith('&') && /^[12-]$/.test(value));
}

/** Why judging the file that it names would not be enough. */
export function doubtAbout(redirect: Redirect, { value }: Arg): string | undefined {
  const { operator } = redirect;
  const isWrite = operator !== '<';
  const isDescriptor = operator.endsWith('&') && /^\d+-?$/.test(value ?? '');
  if (value === undefined || isDescriptor || mixesStreams(redirect, value) || (isWrite && value.includes('\0')))
    return 'it redirects to a place that is not known';
  // A pattern later in the line would hand the new name to a program.
  return isWrite && /(?:^|[/\s])-[^/]*$/.test(value) ? 'it makes a file whose name could pass for a flag' : undefined;
}
