// Stands in for systemctl, launchctl and pm2. It reads what each would read, and starts the service for real.
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';

const [program, ...args] = process.argv.slice(2);
const { HOME } = process.env;
const pidFile = `${HOME}/service.pid`;
appendFileSync(`${HOME}/managed`, `${program} ${args.join(' ')}\n`);

const pid = existsSync(pidFile) && Number(readFileSync(pidFile, 'utf8'));
const isUp = pid && existsSync(`${HOME}/up`);

function stop() {
  if (isUp) process.kill(-pid, 'SIGKILL');
  for (const path of [pidFile, `${HOME}/up`]) rmSync(path, { force: true });
}

/** With nothing of the caller's environment. It returns once the service is up or has ended. */
async function start([command, ...rest]) {
  stop();
  const child = spawn(command, rest, { env: { HOME }, cwd: '/', detached: true, stdio: 'ignore' });
  writeFileSync(pidFile, String(child.pid));
  while (child.exitCode === null && !existsSync(`${HOME}/up`)) await new Promise((go) => setTimeout(go, 10));
  child.unref();
}

function end(status, text) {
  console.log(text);
  process.exitCode = status;
}

const flag = (name) => args[args.indexOf(name) + 1];

const unitCommand = () =>
  readFileSync(`${HOME}/.config/systemd/user/${args.at(-1)}`, 'utf8')
    .match(/^ExecStart=(.*)$/m)[1]
    .replace(/%(.)/g, (_all, letter) => (letter === '%' ? '%' : 'specifier'))
    .match(/"(?:\\.|[^"\\])*"|\S+/g)
    .map((word) => word.replace(/^"|"$/g, '').replace(/\\(.)/g, '$1'))
    .map((word) => word.replace(/\$(\$|\{\w+\})/g, (_all, name) => (name === '$' ? '$' : '')));

const plistCommand = () =>
  [
    ...readFileSync(args[2], 'utf8')
      .match(/<array>(.*)<\/array>/s)[1]
      .matchAll(/<string>((?:[^<&]|&#\d+;)*)<\/string>/g),
  ].map(([, text]) => text.replace(/&#(\d+);/g, (_all, code) => String.fromCharCode(code)));

const ACTIONS = {
  'systemctl daemon-reload': () => {},
  'systemctl enable': () => {},
  'systemctl restart': () => start(unitCommand()),
  'systemctl disable': stop,
  'systemctl is-active': () => (isUp ? end(0, 'active') : end(3, 'inactive')),
  'launchctl bootstrap': () => start(plistCommand()),
  'launchctl bootout': stop,
  'launchctl print': () => end(pid ? 0 : 113, `\tstate = ${isUp ? 'running' : 'not running'}`),
  'pm2 start': () =>
    start(args[1].includes(' ') ? ['sh', '-c', args[1]] : [flag('--interpreter'), `${flag('--cwd')}/${args[1]}`]),
  'pm2 delete': stop,
  'pm2 save': () => {},
  'pm2 describe': () => end(pid ? 0 : 1, `│ status │ ${isUp ? 'online' : 'waiting restart'} │`),
};

if (existsSync(`${HOME}/no-bus`)) {
  console.error('Failed to connect to bus');
  process.exit(1);
}
await ACTIONS[`${program} ${args.find((arg) => arg !== '--user')}`]();
