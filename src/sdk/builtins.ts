import type { Extension } from '../core/extension.ts';
import { askUser } from '../features/ask-user/index.ts';
import { bypass } from '../features/bypass/index.ts';
import { config } from '../features/config/index.ts';
import { continuation } from '../features/continuation/index.ts';
import { help } from '../features/help/index.ts';
import { loopGuard } from '../features/loop-guard/index.ts';
import { models } from '../features/models/index.ts';
import { requestRepair } from '../features/request-repair/index.ts';
import { sessions } from '../features/sessions/index.ts';
import { situation } from '../features/situation/index.ts';
import { status } from '../features/status/index.ts';

/** Every feature, in the order in which their hooks run. */
export const BUILTINS: readonly Extension[] = [
  situation,
  continuation,
  requestRepair,
  loopGuard,
  help,
  sessions,
  models,
  status,
  config,
  bypass,
];

/** Those that are of use only where a person can be asked. */
export const INTERACTIVE_BUILTINS: readonly Extension[] = [askUser];
