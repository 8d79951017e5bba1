import type { Exit } from '../../core/host.ts';

export function describeExit({ code, signal, stoppedBy }: Exit): string {
  if (stoppedBy === 'lost')
    return 'The connection was lost while it ran: outcome unknown. It was not run again. Check what took effect before you repeat it.';
  return signal ? `Killed by ${signal}` : `Exit code ${code}`;
}

/** Output, then what the harness has to say about it, each remark in brackets on a line of its own. */
export function withRemarks(output: string, remarks: readonly string[]): string {
  return [output.replace(/^(?:[ \t]*\n)+/, '').trimEnd(), ...remarks.map((remark) => `[${remark}]`)]
    .filter(Boolean)
    .join('\n');
}
