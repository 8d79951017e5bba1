// Each service manager is given one thing to run, the launcher, so its own quoting rules meet only that path.
import { basename, isAbsolute, join } from 'node:path';
import type { Context } from '../../../plugin/index.ts';
import { filesOf } from './files.ts';
import { run, succeed } from './run.ts';

const SERVICE = 'harness-bridge';
/** How launchctl says that it has no such service. */
const NOT_LOADED = 113;

export interface Manager {
  program: string;
  /** Starts the service anew if it is running. */
  install(): Promise<void>;
  /** Does nothing if it is not installed. */
  remove(): Promise<void>;
  /** Rejects when the manager can't say. */
  isRunning(): Promise<boolean>;
}

function systemd(context: Context): Manager {
  const { local, setup } = context;
  const { XDG_CONFIG_HOME: given = '' } = setup.env;
  const unit = `${SERVICE}.service`;
  const path = join(isAbsolute(given) ? given : join(setup.home, '.config'), 'systemd', 'user', unit);
  const systemctl = (...args: string[]) => succeed(['systemctl', '--user', ...args], context);
  // Even within quotes, % starts a specifier and $ a variable.
  const launcher = JSON.stringify(filesOf(context).launcher).replace(/[%$]/g, '$&$&');
  const text = `[Unit]
Description=harness in chat apps, through cc-connect

[Service]
ExecStart=/bin/sh ${launcher}
Restart=on-failure
RestartSec=10

[Install]
WantedBy=default.target
`;
  return {
    program: 'systemctl',
    async install() {
      await local.writeFile(path, Buffer.from(text));
      await systemctl('daemon-reload');
      await systemctl('enable', unit);
      await systemctl('restart', unit);
    },
    async remove() {
      if (!(await local.stat(path))) return;
      await systemctl('disable', '--now', unit);
      await local.remove(path);
      await systemctl('daemon-reload');
    },
    async isRunning() {
      const { stdout, failure } = await run(['systemctl', '--user', 'is-active', unit], context);
      if (!stdout) throw failure;
      return stdout === 'active';
    },
  };
}

function launchd(context: Context): Manager {
  const { local, setup } = context;
  const path = join(setup.home, 'Library', 'LaunchAgents', `${SERVICE}.plist`);
  const domain = `gui/${process.getuid?.()}`;
  const target = `${domain}/${SERVICE}`;
  const launcher = filesOf(context).launcher.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  const text = `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>${SERVICE}</string>
  <key>ProgramArguments</key><array><string>/bin/sh</string><string>${launcher}</string></array>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict>
</plist>
`;
  const describe = async (): Promise<string | undefined> => {
    const { code, stdout, failure } = await run(['launchctl', 'print', target], context);
    if (code !== 0 && code !== NOT_LOADED) throw failure;
    return code === 0 ? stdout : undefined;
  };
  return {
    program: 'launchctl',
    async install() {
      await local.writeFile(path, Buffer.from(text), 0o644);
      const action = (await describe()) ? ['kickstart', '-k', target] : ['bootstrap', domain, path];
      await succeed(['launchctl', ...action], context);
    },
    async remove() {
      if (await describe()) await succeed(['launchctl', 'bootout', target], context);
      if (await local.stat(path)) await local.remove(path);
    },
    isRunning: async () => /^\s*state = running$/m.test((await describe()) ?? ''),
  };
}

function pm2(context: Context): Manager {
  const { folder, launcher } = filesOf(context);
  const manage = (...args: string[]) => succeed(['pm2', ...args], context);
  const describe = () => run(['pm2', 'describe', SERVICE], context);
  const isKnown = async (): Promise<boolean> => (await describe()).code === 0;
  return {
    program: 'pm2',
    async install() {
      const { shell } = await context.local.machine();
      if (await isKnown()) await manage('delete', SERVICE);
      // pm2 would run a path with a space in it as a line of shell.
      const script = [basename(launcher), '--cwd', folder, '--interpreter', shell];
      await manage('start', ...script, '--name', SERVICE, '--restart-delay', '10000');
      await manage('save');
    },
    async remove() {
      if (!(await isKnown())) return;
      await manage('delete', SERVICE);
      await manage('save', '--force');
    },
    // "pm2 pid" goes on naming a process that has ended, while it waits to start another.
    isRunning: async () => /status.*online/.test((await describe()).stdout),
  };
}

export const MANAGERS = { systemd, launchd, pm2 };
export type ManagerName = keyof typeof MANAGERS;

export const isManagerName = (name: unknown): name is ManagerName =>
  typeof name === 'string' && Object.hasOwn(MANAGERS, name);

export const usualManager = (platform: string): ManagerName =>
  platform === 'win32' ? 'pm2' : platform === 'darwin' ? 'launchd' : 'systemd';
