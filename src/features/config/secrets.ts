/** Variables and headers are hidden whatever they are called, since any may hold a key. */
const SECRET_NAME = /(?:key|token|secret|password)$|(?:^|\.)(?:env|headers)(?:\.|$)/i;
/** What was typed may be malformed, so it is not parsed: any object, and any word that hints at a key, is enough. */
const SECRET_VALUE = /\{|key|token|secret|passw|bearer|\b(?:env|headers)\b|:\S*@/i;

/** A setting's value as it may be shown. An address may carry a key as its password or in its query. */
export function shownValue(name: string, text: string): string {
  return SECRET_NAME.test(name)
    ? '(hidden)'
    : text.replace(/(?<=:\/\/)[^/\s]+@/g, '…@').replace(/(?<=:\/\/[^\s?]+\?)\S+/, '…');
}

/** Leaves a doubtful value out whole, so that the line saves nothing when it is recalled and sent again. */
export function shownArguments(args: string): string {
  const [, name = '', rest = ''] = /^([\w.-]*)(.*)$/s.exec(args) ?? [];
  return SECRET_VALUE.test(rest) || shownValue(name, rest) !== rest ? name : args;
}
