// What a large set-up adds to the wait for the first request.
import { fileURLToPath } from 'node:url';
import { median, ms, repeat, withProject } from './support.mjs';

const [SKILLS, HOOKS, SERVERS, ROUNDS] = [100, 20, 10, 30];
const SERVER = fileURLToPath(import.meta.resolve('@modelcontextprotocol/server-everything/dist/index.js'));
/** None is due before the first request: a hook that is has to be waited for, however long it takes. */
const EVENTS = ['PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'PreCompact', 'Notification'];

const many = (count, entry) => Array.from({ length: count }, (_, at) => entry(at));
const skill = (at) =>
  `---\nname: skill-${at}\ndescription: Use it when the work touches part ${at} of the system, or its tests.\n---\n${'A step to take.\n'.repeat(100)}`;
const group = (at) => ({ matcher: 'Edit|Write', hooks: [{ type: 'command', command: `echo ${at}` }] });

const LARGE = {
  ...Object.fromEntries(many(SKILLS, (at) => [`~/.claude/skills/skill-${at}/SKILL.md`, skill(at)])),
  '~/.claude/settings.json': {
    hooks: Object.fromEntries(EVENTS.map((event) => [event, many(HOOKS / EVENTS.length, group)])),
  },
  '~/.claude.json': {
    mcpServers: Object.fromEntries(
      many(SERVERS, (at) => [`server${at}`, { command: process.execPath, args: [SERVER] }]),
    ),
  },
};

/** Gives `work` a function that launches the binary, and times the arrival of its request. */
function timed(files, work) {
  let arrival;
  const script = many(ROUNDS + 1, () => () => {
    arrival = performance.now();
    return 'ok';
  });
  return withProject({ files, script }, (project) =>
    work(async () => {
      const launch = performance.now();
      await project.run(['-p', 'hi']);
      return arrival - launch;
    }, project),
  );
}

export default function () {
  return timed({}, (bare) =>
    timed(LARGE, async (large, { run }) => {
      const rowsFor = async (label, rounds) => {
        // In turns, so that a slow spell of the machine falls on both.
        const pairs = await repeat(rounds, async () => [await bare(), await large()]);
        const [without, withAll] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
        return [label, `${ms(withAll)} against ${ms(without)} with none: ${ms(withAll - without)} more`];
      };
      const first = await rowsFor("Before the servers' tools are known", Math.floor(ROUNDS / 2));
      await run(['mcp', 'list']);
      return [first, await rowsFor('Once they are known', Math.ceil(ROUNDS / 2))];
    }),
  );
}
