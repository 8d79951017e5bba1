// How much a check looks at: which folder's code, and whether it includes what another check ran.
import type { Context } from '../../core/extension.ts';
import { foldersUp, hostPath, isWithin } from '../../core/paths.ts';
import { namesOn } from '../../core/rebuilt.ts';
import { withoutLauncher } from '../../permissions/shell/checks.ts';
import { scriptIn } from './detect.ts';
import { type Program, programsIn } from './line.ts';

const MANIFEST =
  /^(?:package\.json|pyproject\.toml|setup\.(?:py|cfg)|pytest\.ini|Cargo\.toml|go\.mod|pom\.xml|build\.gradle(?:\.kts)?|Makefile|justfile|Gemfile|mix\.exs|composer\.json|.*\.csproj)$/;
const FOLDER_FLAG = /^(?:-C|-w|--prefix|--cwd|--dir|--directory|--workspace|--filter)$/;
/** These change what a check prints, or when it gives up. */
const COSMETIC =
  /^(?:--|-[qvxs]+|--(?:verbose|quiet|silent|nocapture|bail|(?:no-)?colou?r|(?:tb|reporter|colou?r|maxfail)=.*))$/;

/** The package that a check belongs to, if that is only a part of the project. */
export async function packageOf({ words, folder }: Program, { cwd, workspace }: Context): Promise<string | undefined> {
  const args = words.flatMap((word) => (word.startsWith('--') ? word.split('=', 2) : word));
  const named = args.find((_, at) => FOLDER_FLAG.test(args[at - 1] ?? ''));
  const start = named ? hostPath.resolve(folder, named) : folder;
  for (const above of foldersUp(start).filter((path) => path !== cwd && isWithin(cwd, path))) {
    const names = await namesOn(workspace)(above);
    // CMake writes a Makefile in its build folder.
    if (names.some((name) => MANIFEST.test(name)) && !names.includes('CMakeCache.txt'))
      return hostPath.relative(cwd, above);
  }
  return undefined;
}

/** The ways to say what it runs: as it was written, and as the program behind a script or a test file. */
export async function formsOf({ words, folder }: Program, context: Context): Promise<string[][]> {
  const [program = '', ...args] = plainForm(words);
  const forms = [[program, ...args]];
  if (/^(?:npm|pnpm|yarn|bun)$/.test(program)) {
    const [name = '', ...rest] = args[0] === 'run' ? args.slice(1) : args;
    const body = programsIn((await scriptIn(folder, name, context)) ?? '', folder);
    forms.push(['npm', name, ...rest]);
    // Further arguments go to the script's last command.
    if (body.length === 1 || rest.length === 0)
      forms.push(...body.flatMap(({ words, isHeard }) => (isHeard ? [[...plainForm(words), ...rest]] : [])));
  } else if (program === 'node' && !args.includes('--test')) forms.push(['node', '--test', ...args]);
  else if (/^python[\d.]*$/.test(program)) forms.push(['pytest', ...args]);
  return forms.map((form) => [folder, ...form]);
}

function plainForm(words: readonly string[]): string[] {
  const [path = '', ...args] = withoutLauncher(words);
  const program = hostPath.basename(path);
  const rest = args.filter((arg, at) => !COSMETIC.test(arg) && !(program === 'vitest' && at === 0 && arg === 'run'));
  return [program, ...rest.map((arg) => arg.replace(/^\.\/(?=.)/, ''))];
}
