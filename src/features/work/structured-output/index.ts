import {
  type Context,
  type Extension,
  type Hooks,
  STRUCTURED_OUTPUT,
  type StructuredOutcome,
  type Tool,
  textOf,
} from '../../../plugin/index.ts';
import { findFault, messageOf, oneLine, type Schema, tryParseJson, UsageError } from '../../../util/index.ts';
import description from './description.md';

const NAME = 'StructuredOutput';
const MAX_TRIES = 5;

const slot = (): { outcome: StructuredOutcome } => ({ outcome: {} });

/** Has each turn end with a value that fits `schema`. Rejects for a schema that can't be used. */
export async function structuredOutput(schema: Schema): Promise<Extension> {
  await findFault(schema, {}).catch((error: unknown) => {
    throw new UsageError(`The JSON schema can't be used: ${oneLine(messageOf(error))}`);
  });
  return {
    name: 'structured-output',
    onlyAppends: true,
    tools: [toolFor(schema)],
    prompt: ({ depth }) =>
      depth === 0 ? `End your work on each request by calling ${NAME} with the answer.` : undefined,
    load: (context) => (context.depth === 0 ? insistOn(schema, context) : undefined),
  };
}

/** Providers take only a plain object as a tool's input, so any other shape goes inside one. */
function toolFor(schema: Schema): Tool {
  const { $schema: _, $defs, definitions, ...shape } = schema;
  const isPlain = shape.type === 'object' && !['anyOf', 'oneOf', 'allOf'].some((key) => key in shape);
  const input: Schema = isPlain ? shape : { type: 'object', properties: { value: shape }, required: ['value'] };
  return {
    name: NAME,
    description: description.trim(),
    inputSchema: JSON.parse(JSON.stringify({ ...input, $defs, definitions })),
    isTopOnly: true,
    prepare: (given, context) => ({
      summary: 'the answer',
      effects: [{ kind: 'session' }],
      run() {
        context.once(slot).outcome = { value: isPlain ? given : given.value };
        // Otherwise the turn ends as any other does, so that the hooks on its end have their say.
        if (context.turns.limitReached()) context.endTurn({ reason: 'done' });
        return 'The answer is taken. Say in a few words that you are done.';
      },
    }),
  };
}

function insistOn(schema: Schema, context: Context): Hooks {
  const state = context.once(slot);
  let tries = 0;
  const mayTryAgain = (fault: string): boolean => {
    if (++tries < MAX_TRIES || state.outcome.value !== undefined) return true;
    state.outcome = { hasFailed: true };
    const error = `The model gave no answer that fits the JSON schema in ${MAX_TRIES} tries. The last: ${oneLine(fault)}`;
    context.endTurn({ reason: 'stuck', error });
    return false;
  };
  context.provide(STRUCTURED_OUTPUT, {
    take() {
      const { outcome } = state;
      state.outcome = {};
      return outcome;
    },
  });

  return {
    beforeTurn() {
      [state.outcome, tries] = [{}, 0];
    },
    afterTool({ tool, outcome, message }) {
      if (tool === NAME && outcome !== 'ok') mayTryAgain(textOf(message.content));
    },
    async beforeStop({ message }) {
      if (state.outcome.value !== undefined) return undefined;
      // Small models tend to write the answer out, which is as good.
      const value = tryParseJson(
        textOf(message.content)
          .trim()
          .replace(/^```(?:json)?\n(.*)\n```$/s, '$1'),
      );
      if (value !== undefined && !(await findFault(schema, value))) state.outcome = { value };
      else if (mayTryAgain(`it did not call ${NAME}.`)) return { continueWith: `Call ${NAME} with your answer now.` };
      return undefined;
    },
  };
}
