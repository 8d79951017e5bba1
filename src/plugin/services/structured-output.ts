import type { ServiceKey } from '../../core/context.ts';

/** Neither is set for a turn that ended some other way. */
export interface StructuredOutcome {
  /** It fits the schema. */
  value?: unknown;
  /** The model has used up its tries. */
  hasFailed?: boolean;
}

/** Gives the outcome of the latest turn, once. */
export const STRUCTURED_OUTPUT: ServiceKey<{ take(): StructuredOutcome }> = { name: 'structured-output' };
