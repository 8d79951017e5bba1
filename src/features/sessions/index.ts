import { controlOf } from '../../core/control.ts';
import { UsageError } from '../../core/errors.ts';
import { type Context, defineExtension } from '../../core/extension.ts';
import { formatAge } from '../../core/format.ts';
import { oneLine } from '../../core/text.ts';

export const sessions = defineExtension({
  name: 'sessions',
  commands: [
    {
      name: 'clear',
      aliases: ['new'],
      description: 'Start a new session. This one is kept',
      run: (_args, context) => switchTo(undefined, context),
    },
    {
      name: 'resume',
      aliases: ['sessions', 'history'],
      argumentHint: '[id]',
      description: 'Go back to an earlier session',
      run: resume,
    },
    {
      name: 'title',
      argumentHint: '[text]',
      description: 'Name this session',
      isImmediate: true,
      run(text, context) {
        if (text) context.record('title', oneLine(text));
        const title = context.records('title').at(-1);
        context.ui.show(title ? `The title is "${title}".` : 'This session has no title.');
      },
    },
  ],
  load: (context) => ({
    // Lists of sessions read only the end of each log.
    afterTurn() {
      const title = context.records('title').at(-1);
      if (title) context.record('title', title);
    },
  }),
});

function switchTo(sessionId: string | undefined, context: Context): void {
  if (!context.ui.interactive)
    throw new UsageError(
      'Here each run is one session. Use --resume to choose it, or neither that nor --continue for a new one.',
    );
  controlOf(context).switchTo(sessionId);
}

async function resume(id: string, context: Context): Promise<void> {
  const { ui } = context;
  if (id && context.sessionId.startsWith(id)) return ui.show('That is this session.');
  if (id) return switchTo(id, context);
  const others = (await controlOf(context).sessions()).filter((session) => session.id !== context.sessionId);
  const choices = others.map(({ id, title, lastAnswer, modifiedAt }) => ({
    value: id,
    label: title,
    detail: formatAge(Date.now() - modifiedAt),
    preview: lastAnswer,
  }));
  if (choices.length === 0) return ui.show('This folder has no other sessions.');
  if (!ui.interactive)
    return ui.show({
      kind: 'table',
      rows: choices.map(({ value, detail, label }) => [value.slice(0, 8), detail, oneLine(label, 80)]),
    });
  const picked = await ui.select('Resume a session', choices);
  if (picked) switchTo(picked, context);
}
