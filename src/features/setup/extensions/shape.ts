// An extension is JavaScript that no compiler has seen, so what it exports and answers is checked here.

import { checkTool, type Extension, type HookName, isContent } from '../../../plugin/index.ts';
import { didYouMean, isObject, type JsonObject } from '../../../util/index.ts';

type Test = (value: unknown) => boolean;

const isText: Test = (value) => typeof value === 'string';
const never: Test = () => false;
const optional =
  (test: Test): Test =>
  (value) =>
    value === undefined || test(value);
const having =
  (fields: Record<string, Test>): Test =>
  (value) =>
    isObject(value) && Object.entries(fields).every(([key, test]) => test(value[key]));

const isAdvice = having({ answer: (value) => value === 'allow' || value === 'ask', reason: isText });

/** Whether a hook's answer is one that the loop can act on. */
export const IS_ANSWER: Record<HookName, Test> = {
  catchUp: never,
  sessionStart: never,
  beforePrompt: having({ refuse: isText }),
  beforeTurn: never,
  beforeRequest: having({ maxOutputTokens: (value) => Number.isInteger(value) && Number(value) > 0 }),
  requestFailed: (answer) => answer === 'retry',
  afterReply: never,
  beforeTool: having({ refuse: optional(isText), input: optional(isObject), advice: optional(isAdvice) }),
  beforeApproval: having({ allowed: (value) => typeof value === 'boolean', reason: isText, input: optional(isObject) }),
  approvalAsked: never,
  beforeRun: having({ after: (value) => typeof value === 'function' }),
  afterTool: having({
    append: optional(isText),
    seen: optional(never),
    replace: optional((value) => isText(value) || (Array.isArray(value) && value.every(isContent))),
  }),
  beforeStop: having({ continueWith: isText }),
  beforeCompact: having({ refuse: isText }),
  afterCompact: never,
  afterTurn: never,
  reload: never,
  sessionEnd: never,
  close: never,
};

export function checkedExtension(exports: JsonObject): Extension {
  const value = exports.default;
  if (!isObject(value) || typeof value.name !== 'string')
    throw new Error('Its default export must be defineExtension({ name, … }).');
  for (const key of ['tools', 'commands', 'wakeOn'])
    if (!Array.isArray(value[key] ?? [])) throw new Error(`"${key}" must be a list.`);
  for (const key of ['prompt', 'load'])
    if (value[key] !== undefined && typeof value[key] !== 'function') throw new Error(`"${key}" must be a function.`);
  const extension = value as unknown as Extension;
  extension.tools?.forEach(checkTool);
  for (const command of extension.commands ?? []) {
    const { name, description, run, aliases = [] } = command ?? {};
    const isNamed =
      Array.isArray(aliases) && [name, ...aliases].every((word) => typeof word === 'string' && /^[\w:-]+$/.test(word));
    if (!isNamed || typeof description !== 'string' || typeof run !== 'function')
      throw new Error('A command needs a name with no slash or space, a description and a run function.');
  }
  return extension;
}

/** A misspelt guard would otherwise guard nothing, without a word. */
export function checkHooks(hooks: JsonObject): void {
  for (const [name, hook] of Object.entries(hooks)) {
    if (!Object.hasOwn(IS_ANSWER, name))
      throw new Error(`There is no hook "${name}".${didYouMean(name, Object.keys(IS_ANSWER))}`);
    if (hook !== undefined && typeof hook !== 'function') throw new Error(`The hook "${name}" must be a function.`);
  }
}
