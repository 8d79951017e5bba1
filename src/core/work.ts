// Where the features for long work meet.
import type { ServiceKey } from './extension.ts';

export const TODOS: ServiceKey<{ unfinished(): string[] }> = { name: 'todos' };

export const GOAL: ServiceKey<{ isActive(): boolean }> = { name: 'goal' };
