import type { ServiceKey } from '../../../plugin/index.ts';

export const TODOS: ServiceKey<{ unfinished(): string[] }> = { name: 'todos' };

export const GOAL: ServiceKey<{ isActive(): boolean }> = { name: 'goal' };

/** Gives the goal or loop that will review the running turn, with the command that it then runs. */
export const REVIEW: ServiceKey<() => { check: string | undefined } | undefined> = { name: 'review' };

/** The reasons of the rewrites that hide the conversation, once or more, and of the one that brings it back. */
export const SET_ASIDE = 'set aside';
export const BROUGHT_BACK = 'brought back';
