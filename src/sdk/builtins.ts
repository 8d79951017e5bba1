import type { Extension } from '../core/extension.ts';
import { continuation } from '../features/continuation/index.ts';
import { help } from '../features/help/index.ts';
import { loopGuard } from '../features/loop-guard/index.ts';
import { requestRepair } from '../features/request-repair/index.ts';
import { situation } from '../features/situation/index.ts';

/** Every feature, in the order in which their hooks run. */
export const BUILTINS: readonly Extension[] = [situation, continuation, requestRepair, loopGuard, help];
