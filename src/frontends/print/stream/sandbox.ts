import { isObject, translateSandbox, tryParseJson, UsageError, unkeptLimits } from '../../../sdk/client.ts';

/**
 * The Agent SDK sends its `sandbox` option inside the settings. No person may be there to read a warning, so a limit
 * that we can't keep is refused.
 */
export function withOurSandbox(source: string): string {
  const settings = tryParseJson(source);
  if (!isObject(settings) || !isObject(settings.sandbox)) return source;
  const { sandbox, unkept } = translateSandbox(settings.sandbox);
  if (unkept.length > 0) throw new UsageError(unkeptLimits(unkept));
  return JSON.stringify({ ...settings, sandbox });
}
