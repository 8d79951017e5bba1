import { hostPath } from '../../util/index.ts';

// The usual ways to test, build, lint and type-check, whatever the project.

/** These only find the program that follows. */
const LAUNCHER =
  /^(?:(?:npx|bunx|uvx|(?:npm|pnpm|yarn|bundle) exec|(?:uv|poetry|pdm|pipenv|hatch) run)(?: -\S+)*|python[\d.]*(?: -[A-Za-z])* -m) /;
const TASK_RUNNER = /^(npm|pnpm|yarn|bun|deno|composer|make|just|task|rake|mix|turbo|nx|mvnw?|gradlew?)(?: |$)/;
const RUNNERS_OWN = /^(?:run|run-script|task|workspace|clean)$/;
const TAKES_VALUE = /^(?:-[CfFwp]|--(?:prefix|filter|workspace|cwd|dir)|-pl|-x|workspace)$/;
const CHECKS_NOTHING =
  / (?:-h|--help|--version|--init|--list\w*|--list-tests|--collect-only|--co|--dry-run|--showConfig|--watch(?:All)?|--exit-zero|--if-present)(?: |$)/;

const PROGRAMS: Record<string, RegExp> = {
  test: /^(?:vitest|jest|mocha|ava|pytest|py\.test|unittest|tox|nox|rspec|phpunit|ctest|bats|node(?: \S+)* --test|playwright test|python[\d.]* manage\.py test|(?:cargo(?: \+\S+)?|go|dotnet|swift|dart|flutter|zig|bazel|rails) (?:test|nextest))(?: |$)/,
  types: /^(?:tsc|tsgo|vue-tsc|mypy|pyright|ty check|cargo(?: \+\S+)? check)(?: |$)/,
  lint: /^(?:eslint|oxlint|biome (?:check|lint|ci)|ruff check|flake8|pylint|rubocop|shellcheck|golangci-lint run|go vet|cargo(?: \+\S+)? clippy)(?: |$)/,
  build: /^(?:(?:cargo(?: \+\S+)?|go|dotnet|swift|zig|bazel|vite|next) build|cmake --build|ninja)(?: |$)/,
};
const TASKS: Record<string, RegExp> = {
  test: /^(?:t|tests?|spec|check|verify|validate)$|^test[:_-]/,
  types: /^(?:type-?check|check[:_-]types?|types|tsc)(?:$|[:_-])/,
  lint: /^lint(?:$|[:_-])/,
  build: /^(?:build|compile|all|package|assemble)$|^build[:_-]/,
};
const TEST_SCRIPT = /^(?:(?:run[_-]?)?tests?|test[_-].+|.+[._-](?:test|spec))\.(?:[cm]?[jt]s|py|rb|sh)$/;
const INTERPRETER = /^(?:node|tsx|python[\d.]*|ruby|bash|sh)$/;

const kindIn = (table: Record<string, RegExp>, text: string): string | undefined =>
  Object.keys(table).find((kind) => table[kind]?.test(text));

/** Of a script or a target, by its name. */
const kindOfTask = (name: string): string | undefined =>
  /watch|[:_-]dev$/.test(name) ? undefined : kindIn(TASKS, name);

export const checksNothing = (words: readonly string[]): boolean => CHECKS_NOTHING.test(words.join(' '));

/** The words from the program that does the work. */
export function withoutLauncher([path = '', ...args]: readonly string[]): readonly string[] {
  const launcher = LAUNCHER.exec([hostPath.basename(path), ...args].join(' ').slice(0, 500))?.[0];
  return launcher ? args.slice(launcher.split(' ').length - 2) : [path, ...args];
}

/** `test`, `types`, `lint` or `build`, if the words are a check. */
export function checkKindOf([path = '', ...args]: readonly string[]): string | undefined {
  const name = hostPath.basename(path);
  const text = [name, ...args].join(' ').slice(0, 500).replace(LAUNCHER, '');
  const runner = TASK_RUNNER.exec(text)?.[1];
  if (runner) return kindOfTasks(runner, text.split(' ').slice(1));
  const script = INTERPRETER.test(name) ? args.find((arg) => !arg.startsWith('-')) : name;
  return kindIn(PROGRAMS, text) ?? (TEST_SCRIPT.test(hostPath.basename(script ?? '')) ? 'test' : undefined);
}

function kindOfTasks(runner: string, args: readonly string[]): string | undefined {
  const tasks = args.filter(
    (arg, at) => !/^-|=|^\d+$/.test(arg) && !TAKES_VALUE.test(args[at - 1] ?? '') && !RUNNERS_OWN.test(arg),
  );
  if (runner === 'make' && args.includes('-n')) return undefined;
  if (runner === 'make' && tasks.length === 0) return args.includes('clean') ? undefined : 'build';
  // Gradle names a task after its module, and yarn and pnpm also run the project's programs.
  const task = (tasks[0] ?? '').replace(/^:.*:/, '');
  return kindOfTask(task) ?? (['yarn', 'pnpm', 'bun'].includes(runner) ? kindIn(PROGRAMS, tasks.join(' ')) : undefined);
}
