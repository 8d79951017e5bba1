import { type Context, type Hooks, type Intent, textOf } from '../../../plugin/index.ts';
import type { HookEvent } from '../../../plugin/settings.ts';
import { absolutePath, type JsonObject } from '../../../util/index.ts';
import { type Answer, combine } from './answer.ts';
import { brokenGuardIn } from './broken-guard.ts';
import { type CallView, viewsOf } from './call-views.ts';
import { dispatcherOf } from './dispatch.ts';
import { watchFiles } from './formatted.ts';
import type { Halt } from './halt.ts';
import type { Hook } from './hook.ts';
import { ownCalls } from './perform.ts';
import { contentOf, responseOf } from './tool-response.ts';

const CANNOT_REWRITE = 'It changes the input of Edit or Write, which cannot be done to a patch. Use Write.';

/** The four events around a tool call. */
export function toolHandlers(context: Context, halt: Halt): Hooks {
  const hooks = dispatcherOf(context);
  const isOwn = ({ aside, tool }: Intent): boolean => aside === true && context.once(ownCalls).includes(tool);

  async function fits(hook: Hook, view: CallView): Promise<boolean> {
    if (!hook.matches(view.tool)) return false;
    if (!hook.condition) return true;
    const { matchesRule } = await import('../../../plugin/rules.ts');
    const isGuard = hook.event === 'PreToolUse' || hook.blocksOnFailure;
    // In doubt the hook runs, and a rule that can't be read leaves it in doubt.
    return matchesRule(hook.condition, view, context.setup, isGuard).catch(() => true);
  }

  /** Whether a hook would have had its say on the output, had the call run to its end. */
  async function isAwaited(intent: Intent): Promise<boolean> {
    const candidates = intent.typed ? [] : hooks.hooksFor('PostToolUse').filter(({ isAsync }) => !isAsync);
    return (await Promise.all(candidates.map((hook) => fits(hook, intent)))).includes(true);
  }

  /** A hook sees a patch file by file if it asks for those tools, and otherwise whole. */
  async function fire(event: HookEvent, intent: Intent, more?: (view: CallView) => JsonObject): Promise<Answer> {
    const candidates = intent.typed || isOwn(intent) ? [] : hooks.hooksFor(event);
    if (candidates.length === 0) return {};
    const { whole, parts } = await viewsOf(intent, context);
    const cwd = intent.effects.find((effect) => effect.kind === 'command')?.cwd ?? context.cwd;
    const served = new Set<Hook>();
    const answerTo = async (view: CallView, among: Hook[]): Promise<Answer> => {
      const due: Hook[] = [];
      for (const hook of among) if (await fits(hook, view)) due.push(hook);
      for (const hook of due) served.add(hook);
      // A formatter would only fail on a file that is gone.
      if (due.length === 0 || (view.isRemoved && event === 'PostToolUse')) return {};
      const fields = { tool_name: view.tool, tool_input: view.input, tool_use_id: intent.callId };
      const answer = await hooks.run(due, { cwd, ...fields, ...more?.(view) });
      const isSame = JSON.stringify(answer.input) === JSON.stringify(view.input);
      return isSame ? { ...answer, input: undefined } : answer;
    };

    const ofParts: Answer[] = [];
    for (const part of parts) ofParts.push(await answerTo(part, candidates));
    const ofWhole = await answerTo(
      whole,
      candidates.filter((hook) => !served.has(hook)),
    );
    const answer = combine([...asOneCall(ofParts), ofWhole]);
    halt.heed(answer);
    if (answer.context && !intent.aside && !event.startsWith('Post')) context.note('hook', answer.context);
    return answer;
  }

  /** Hooks run side by side, so managed ones have yet to see an input that another has put in the call's place. */
  async function recheck(intent: Intent, input: JsonObject): Promise<Answer> {
    const { command, file_path: file } = input;
    const effects = intent.effects.map((effect) => {
      if (effect.kind === 'command' && typeof command === 'string') return { ...effect, command };
      if (!('path' in effect) || typeof file !== 'string') return effect;
      return { kind: effect.kind, path: absolutePath(file, context.cwd, context.setup.home) };
    });
    const view = { ...intent, input, effects };
    const due: Hook[] = [];
    for (const hook of hooks.hooksFor('PreToolUse'))
      if (hook.source.isManaged && (await fits(hook, view))) due.push(hook);
    const { block, halt, permission, permissionReason } = await hooks.run(due, {
      tool_name: intent.tool,
      tool_input: input,
      tool_use_id: intent.callId,
    });
    return { block, halt, ...(permission === 'ask' && { permission, permissionReason }) };
  }

  return {
    async beforeTool(intent) {
      const broken = !intent.typed && (await brokenGuardIn(context));
      if (broken) return { refuse: broken };
      // The user has set the call up, so it needs no approval of its own.
      if (isOwn(intent)) return { advice: { answer: 'allow', reason: 'a hook makes the call' } };
      const first: Answer = halt.reason && !intent.aside ? { halt: halt.reason } : await fire('PreToolUse', intent);
      const answer = first.input && !first.block ? combine([first, await recheck(intent, first.input)]) : first;
      const refusal = answer.halt ?? answer.block;
      if (refusal)
        return {
          refuse: saying('blocked it', refusal),
          instead: 'Nothing was done. Heed that, and do not work around it.',
        };
      const { permission, permissionReason, input } = answer;
      const did = permission === 'ask' ? 'asks for it' : 'allowed it';
      return { input, advice: permission && { answer: permission, reason: saying(did, permissionReason) } };
    },

    async beforeApproval(request) {
      const rules = request.rules.map((rule) => {
        const [, toolName, ruleContent] = /^([^(]*)(?:\((.*)\))?$/s.exec(rule) ?? [];
        return { toolName, ruleContent };
      });
      const suggestion = { type: 'addRules', rules, behavior: 'allow', destination: 'localSettings' };
      const answer = await fire('PermissionRequest', request, () => ({
        permission_suggestions: rules.length > 0 ? [suggestion] : [],
      }));
      const refusal = answer.halt ?? answer.block;
      if (refusal) return { allowed: false, reason: saying('declined', refusal) };
      return answer.permission === 'allow'
        ? { allowed: true, reason: saying('approved it'), input: answer.input }
        : undefined;
    },

    async afterTool({ intent, ...result }) {
      if (intent && result.outcome === 'interrupted') return (await isAwaited(intent)) ? { withhold: true } : undefined;
      if (!intent || (result.outcome !== 'ok' && result.outcome !== 'failed')) return undefined;
      const mayBeFormatted =
        intent.effects.some(({ kind }) => kind === 'write') && hooks.hooksFor('PostToolUse').length > 0;
      const changes = mayBeFormatted ? await watchFiles(result.message.seen ?? [], context) : undefined;
      const answer = await (result.outcome === 'ok'
        ? fire('PostToolUse', intent, (view) => ({ tool_response: responseOf(view, result, context.cwd) }))
        : fire('PostToolUseFailure', intent, () => ({ error: textOf(result.message.content), is_interrupt: false })));
      if (answer.withholds) return { withhold: true };
      const said = [answer.block, answer.context].filter(Boolean).join('\n');
      // A hook that replaces the output may be hiding what the file holds.
      const { seen, reports = [] } = (await changes?.(answer.toolOutput == null)) ?? {};
      return {
        seen,
        append: [...reports, said && `A hook of the user's says: ${said}`].filter(Boolean).join('\n'),
        replace: answer.toolOutput == null ? undefined : contentOf(answer.toolOutput),
      };
    },
  };
}

/** Completes "because …". */
const saying = (did: string, reason?: string): string =>
  `a hook ${did}${reason ? `: ${reason.replace(/\.$/, '')}` : ''}`;

/** A patch is applied whole, so it is allowed only if each of its files is, and none can be rewritten. */
function asOneCall(answers: readonly Answer[]): Answer[] {
  const isEachDecided = answers.every(({ permission }) => permission);
  return answers.map(({ input, ...answer }) => ({
    ...answer,
    block: answer.block ?? (input && CANNOT_REWRITE),
    permission: answer.permission === 'ask' || isEachDecided ? answer.permission : undefined,
  }));
}
