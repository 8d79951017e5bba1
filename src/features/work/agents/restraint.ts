// What a profile keeps its agent from doing.
import {
  type Checkout,
  type Context,
  currentName,
  foreignTool,
  type Guard,
  type Restraint,
} from '../../../plugin/index.ts';
import { inCheckout, namesTool } from '../../../plugin/rules.ts';
import { displayPath, isWithin, own } from '../../../util/index.ts';
import type { Profile } from './profile.ts';

/** These work only in the session at the top. */
const NOT_FOR_AGENTS = ['AskUserQuestion', 'EnterPlanMode', 'ExitPlanMode', 'Batch', 'Cron*'];
const SAME_TOOLS: Record<string, string> = { multiedit: 'edit', applypatch: 'edit' };

const REMOVING = /\b(?:rm|mv|find)\s/;

const isBare = (rule: string): boolean => !rule.includes('(');

export function mayUseUnder(profile: Profile, context: Context): (toolName: string) => boolean {
  const { tools: listed, disallowedTools, skills } = profile;
  const known = [...(context.log.preamble()?.tools ?? []), ...context.catalogue.deferredTools()].map(
    ({ name }) => name,
  );
  // An extension's tool may have a name that another agent gives to one of ours.
  const meant = (name: string): string => (known.includes(name) ? name : (foreignTool(name) ?? currentName(name)));
  const usual = (name: string): string => own(SAME_TOOLS, name.toLowerCase()) ?? name.toLowerCase();
  const isIn = (rules: string[], toolName: string): boolean =>
    rules.some((text) =>
      namesTool(
        { text, source: '', specifier: undefined, tool: usual(meant(text.replace(/\(.*/s, ''))) },
        usual(toolName),
      ),
    );
  const tools = listed && skills.length > 0 ? [...listed, 'Skill'] : listed;
  const barred = [...NOT_FOR_AGENTS, ...disallowedTools.filter(isBare)];
  const verdicts = new Map<string, boolean>();
  return (name) => {
    if (!verdicts.has(name)) verdicts.set(name, !isIn(barred, name) && (!tools || isIn(tools, name)));
    return verdicts.get(name) === true;
  };
}

export function restraintOf(profile: Profile, checkout: Checkout | undefined, context: Context): Restraint {
  const { onlyReads, neverAsks, disallowedTools, keepsOriginals } = profile;
  const guards = [checkout && stayingIn(checkout), keepsOriginals && keepingOriginals(context)].filter((is) => !!is);
  return { onlyReads, neverAsks, deny: disallowedTools.filter((rule) => !isBare(rule)), guards };
}

/** A prompt often names a file by its path in the project. */
const stayingIn =
  (checkout: Checkout): Guard =>
  async (_intent, targets) => {
    const stray = (await targets()).find((path) => isWithin(checkout.of, path) && !isWithin(checkout.path, path));
    return stray && `you work in a copy of the project, where that file is ${inCheckout(stray, checkout)}`;
  };

function keepingOriginals({ workspace, scratch, cwd }: Context): Guard {
  const made = new Set<string>();
  return async ({ effects }, targets) => {
    const paths = (await targets()).filter((path) => !made.has(path) && !isWithin(scratch, path));
    const statuses = await workspace.inspect(paths);
    // Most commands name a folder to put something into it.
    const mayRemove = effects.some((effect) => effect.kind === 'command' && REMOVING.test(effect.command));
    const original = paths.find((_path, at) => statuses[at] && (mayRemove || statuses[at].kind !== 'folder'));
    if (original) return `${displayPath(original, cwd)} is an original, and results go to new paths`;
    for (const [at, path] of paths.entries()) if (!statuses[at]) made.add(path);
    return undefined;
  };
}
