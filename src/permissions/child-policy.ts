import type { Checkout } from '../core/children.ts';
import { isWithin } from '../util/index.ts';
import type { Policy } from './policy.ts';
import { listDeniedFiles } from './rules/denied-files.ts';
import type { Rule, Rules } from './rules/rule.ts';

/** The same place in the copy, for a path in what was copied. */
export const inCheckout = (path: string, checkout: Checkout): string =>
  isWithin(checkout.of, path) ? checkout.path + path.slice(checkout.of.length) : path;

/** A child's policy. It follows every change to its parent's, such as a rule that the user adds meanwhile. */
export function narrowed(above: Policy, denying: readonly Rule[], checkout: Checkout | undefined): Policy {
  const placed = (rules: Rule[]): Rule[] =>
    checkout ? rules.flatMap((rule) => withCheckoutCopy(rule, checkout)) : rules;
  const rules: Rules = {
    get deny() {
      return placed([...above.rules.deny, ...denying]);
    },
    get ask() {
      return placed(above.rules.ask);
    },
    get allow() {
      return placed(above.rules.allow);
    },
  };
  const { places, workspace } = above;
  const moved = (path: string): string => (checkout ? inCheckout(path, checkout) : path);
  const folders = above.folders.map(moved);
  const left = above.folders.filter((folder) => !folders.includes(folder));
  return {
    ...above,
    places: { ...places, cwd: moved(places.cwd), root: moved(places.root) },
    folders,
    get readable() {
      return [...above.readable, ...left];
    },
    rules,
    isCheckout: above.isCheckout || checkout !== undefined,
    cover: checkout ? undefined : above.cover,
    deniedFiles: listDeniedFiles(rules, [...folders, ...left], workspace),
  };
}

function withCheckoutCopy(rule: Rule, checkout: Checkout): Rule[] {
  const { paths } = rule;
  if (!paths || (paths.fixed && !isWithin(checkout.of, paths.fixed))) return [rule];
  const original = (path: string): string => checkout.of + path.slice(checkout.path.length);
  const twin: Rule['paths'] = {
    matches: (path) => isWithin(checkout.path, path) && paths.matches(original(path)),
    fixed: paths.fixed && inCheckout(paths.fixed, checkout),
    roots: paths.roots.map((root) => inCheckout(root, checkout)),
  };
  return [rule, { ...rule, paths: twin }];
}
