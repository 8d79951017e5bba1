import type { Extension } from '../core/extension.ts';
import { about } from '../features/about/index.ts';
import { agents } from '../features/agents/index.ts';
import { askUser } from '../features/ask-user/index.ts';
import { batch } from '../features/batch/index.ts';
import { bridge } from '../features/bridge/index.ts';
import { browser } from '../features/browser/index.ts';
import { bypass } from '../features/bypass/index.ts';
import { checkpoints } from '../features/checkpoints/index.ts';
import { coach } from '../features/coach/index.ts';
import { compaction } from '../features/compaction/index.ts';
import { config } from '../features/config/index.ts';
import { continuation } from '../features/continuation/index.ts';
import { date } from '../features/date/index.ts';
import { doctor } from '../features/doctor/index.ts';
import { embeddings } from '../features/embeddings/index.ts';
import { extensions } from '../features/extensions/index.ts';
import { gitSummary } from '../features/git-summary/index.ts';
import { goals } from '../features/goals/index.ts';
import { help } from '../features/help/index.ts';
import { hooks } from '../features/hooks/index.ts';
import { instructions } from '../features/instructions/index.ts';
import { kernel } from '../features/kernel/index.ts';
import { knowledge } from '../features/knowledge/index.ts';
import { login } from '../features/login/index.ts';
import { loopGuard } from '../features/loop-guard/index.ts';
import { lsp } from '../features/lsp/index.ts';
import { mcp } from '../features/mcp/index.ts';
import { memory } from '../features/memory/index.ts';
import { models } from '../features/models/index.ts';
import { permissions } from '../features/permissions/index.ts';
import { plan } from '../features/plan/index.ts';
import { plugins } from '../features/plugins/index.ts';
import { preferTools } from '../features/prefer-tools/index.ts';
import { prefs } from '../features/prefs/index.ts';
import { requestRepair } from '../features/request-repair/index.ts';
import { sandbox } from '../features/sandbox/index.ts';
import { schedules } from '../features/schedules/index.ts';
import { secrets } from '../features/secrets/index.ts';
import { sessions } from '../features/sessions/index.ts';
import { skills } from '../features/skills/index.ts';
import { status } from '../features/status/index.ts';
import { todos } from '../features/todos/index.ts';
import { trace } from '../features/trace/index.ts';
import { update } from '../features/update/index.ts';
import { verify } from '../features/verify/index.ts';
import { web } from '../features/web/index.ts';
import type { ClientOptions } from './options.ts';

/** Every feature, in the order in which their hooks run. */
export const BUILTINS: readonly Extension[] = [
  plugins,
  extensions,
  instructions,
  skills,
  agents,
  batch,
  embeddings,
  memory,
  knowledge,
  date,
  compaction,
  continuation,
  requestRepair,
  loopGuard,
  coach,
  preferTools,
  hooks,
  lsp,
  mcp,
  help,
  sessions,
  trace,
  kernel,
  checkpoints,
  goals,
  todos,
  verify,
  plan,
  permissions,
  sandbox,
  secrets,
  models,
  login,
  doctor,
  status,
  config,
  prefs,
  bypass,
  web,
  browser,
  about,
  schedules,
  bridge,
  update,
  // It waits for git, which works meanwhile.
  gitSummary,
];

/** Those that are of use only where a person can be asked. */
export const INTERACTIVE_BUILTINS: readonly Extension[] = [askUser];

/** Adds the one that is made for a run, from its schema. */
export async function withStructuredOutput(options: ClientOptions): Promise<ClientOptions> {
  if (!options.outputSchema) return options;
  const { structuredOutput } = await import('../features/structured-output/index.ts');
  return { ...options, extensions: [...(options.extensions ?? []), await structuredOutput(options.outputSchema)] };
}

/** A built-in's names give way to a caller's, so that a new feature breaks nobody who had the name first. */
export const isBuiltIn = (extension: Extension): boolean =>
  BUILTINS.includes(extension) || INTERACTIVE_BUILTINS.includes(extension);
