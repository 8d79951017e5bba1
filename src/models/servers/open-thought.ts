import type { DeltaListener, Model, Reply } from '../../core/model.ts';
import { InlineThought } from '../inline-thought.ts';

/**
 * Some templates end the prompt with `<think>`, so a reply has only the closing tag. That shows only once the tag
 * arrives; from then on, the model's replies stream as reasoning until it does.
 */
export function withOpenThought(model: Model): Model {
  let startsInThought = false;
  return {
    ...model,
    async reply(request, { signal, onDelta }) {
      let stream = startsInThought ? new InlineThought(onDelta) : undefined;
      stream?.push('<think>');
      const listener: DeltaListener = (kind, text) => {
        if (kind === 'reasoning') stream = undefined;
        if (stream && kind === 'text') stream.push(text);
        else onDelta(kind, text);
      };
      const reply = await model.reply(request, { signal, onDelta: listener });
      stream?.end();
      const parted = partedAtTag(reply);
      startsInThought = parted !== undefined;
      return parted ?? reply;
    },
  };
}

/** A tag that is quoted, or in the middle of a line, is being talked about. */
function partedAtTag(reply: Reply): Reply | undefined {
  const [first, ...rest] = reply.content;
  if (first?.type !== 'text') return undefined;
  const tag = /^<\/think>|<\/think>$/m.exec(first.text);
  const thought = first.text.slice(0, tag?.index);
  if (!tag || thought.includes('<think>') || thought.split('```').length % 2 === 0) return undefined;
  const text = first.text.slice(tag.index + tag[0].length).trimStart();
  const reasoning = { type: 'reasoning' as const, text: thought, replay: { isInline: true } };
  return { ...reply, content: [reasoning, { type: 'text', text }, ...rest] };
}
