import { type Action, type Context, controlOf, REVEAL_TOOL } from '../../../plugin/index.ts';
import { fitsWildcards } from '../../../plugin/rules.ts';
import { displayPath } from '../../../util/index.ts';

export async function prepareReveal(given: string, context: Context): Promise<Action> {
  const { secrets, cwd, ui } = context;
  await secrets.readFiles();
  const [mask] = secrets.masksIn(given);
  const secret = mask && secrets.lookUp(mask);
  if (!secret) throw new Error('No secret is known by that mask. Read its file again, and copy the mask exactly.');
  const { name, value, path } = secret;
  const summary = path ? `${name} in ${displayPath(path, cwd)}` : name;
  return {
    summary,
    subject: name,
    effects: [{ kind: 'unknown', grant: "send a secret to the model's provider" }],
    takesMasks: true,
    async run() {
      // The gate lets any call through in a bypass, which is meant for what runs here and not for what leaves.
      const needsAsking = context.mode === 'bypassPermissions' && !isAllowedByRule(name, context);
      if (needsAsking && !(await ui.confirm(`Send the secret ${summary} to the model's provider?`)))
        throw new Error(`Not shown: that takes the user's yes, or the rule ${REVEAL_TOOL}(${name}). Go on without it.`);
      return { content: value, view: { kind: 'text', text: 'Shown to the model.' }, isFiltered: true };
    },
  };
}

function isAllowedByRule(name: string, context: Context): boolean {
  return controlOf(context)
    .permissions.rules()
    .some(({ list, text }) => {
      const [, tool, specifier = '*'] = /^(\w+)(?:\((.*)\))?$/.exec(text) ?? [];
      return list === 'allow' && tool === REVEAL_TOOL && fitsWildcards(specifier, name);
    });
}
