// Who takes part. `setUp` gives an entrant's settings files, variables and command; `shell` is its call for a command.
// The headless runs approve everything. The peers' updates and downloads are off, so that none waits for a network.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { call, MAIN } from '../support.mjs';

const KEY = 'sk-made-up-for-the-race-0123456789';
const MODEL = 'claude-sonnet-5-5';
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const versionIn = (manifest) => existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version;
const claudesFlags = (prompt) =>
  prompt ? ['-p', prompt, '--permission-mode', 'bypassPermissions'] : ['--permission-mode', 'default'];

const peer = (name, entrant) => ({
  isPeer: true,
  version: (peers) => peers && versionIn(join(peers, 'node_modules', name, 'package.json')),
  ...entrant,
});

/** With no `prompt`, the command opens the terminal UI, whose first screen matches `shows`. */
export const ENTRANTS = {
  harness: {
    version: () => versionIn(here('../../package.json')),
    shows: /sonnet/i,
    shell: (command) => call('Bash', { command }),
    setUp: ({ url, prompt }) => ({
      env: { HARNESS_PROVIDER: 'anthropic', HARNESS_BASE_URL: url, HARNESS_MODEL: MODEL, HARNESS_API_KEY: KEY },
      argv: [process.execPath, MAIN, ...claudesFlags(prompt)],
    }),
  },

  floor: {
    version: () => process.versions.node,
    shell: (command) => call('Bash', { command }),
    setUp: ({ url, prompt }) => ({ argv: [process.execPath, here('floor.cjs'), url, prompt] }),
  },

  claude: peer('@anthropic-ai/claude-code', {
    shows: /sonnet/i,
    shell: (command) => call('Bash', { command }),
    setUp: ({ url, prompt, cwd, bin }) => ({
      files: {
        '.claude.json': {
          theme: 'dark',
          hasCompletedOnboarding: true,
          bypassPermissionsModeAccepted: true,
          customApiKeyResponses: { approved: [KEY.slice(-20)] },
          projects: { [cwd]: { hasTrustDialogAccepted: true } },
        },
      },
      env: {
        ANTHROPIC_API_KEY: KEY,
        ANTHROPIC_BASE_URL: url,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        // It runs as the root of its namespace, and takes a bypass from root only with this.
        IS_SANDBOX: '1',
      },
      argv: [bin('claude'), '--model', MODEL, ...claudesFlags(prompt)],
    }),
  }),

  codex: peer('@openai/codex', {
    shows: /gpt-5\.5/i,
    shell: (cmd) => call('exec_command', { cmd }),
    setUp: ({ url, prompt, cwd, bin }) => ({
      files: {
        '.codex/config.toml': `
          model_provider = "scripted"
          model_providers.scripted = { name = "scripted", base_url = "${url}/v1", wire_api = "responses", env_key = "RACE_KEY" }
          model = "gpt-5.5"
          notice.model_migrations."gpt-5.5" = "gpt-6-sol"
          projects.${JSON.stringify(cwd)}.trust_level = "trusted"
          sandbox_mode = "danger-full-access"
          approval_policy = "never"
          features = { apps = false, plugins = false }
          analytics.enabled = false
          check_for_update_on_startup = false`,
      },
      env: { RACE_KEY: KEY },
      argv: [bin('codex'), ...(prompt ? ['exec', prompt] : ['--no-daemon'])],
    }),
  }),

  opencode: peer('opencode-ai', {
    shows: /sonnet/i,
    shell: (command) => call('bash', { command, description: 'A step' }),
    setUp: ({ url, prompt, bin }) => ({
      files: {
        '.config/opencode/opencode.json': {
          provider: { anthropic: { options: { apiKey: KEY, baseURL: `${url}/v1` } } },
          model: `anthropic/${MODEL}`,
          permission: { '*': 'allow', doom_loop: 'allow' },
          share: 'disabled',
          autoupdate: false,
        },
      },
      env: {
        OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
        OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
        OPENCODE_DISABLE_MODELS_FETCH: '1',
        npm_config_offline: 'true',
      },
      argv: [bin('opencode'), ...(prompt ? ['run', prompt] : [])],
    }),
  }),

  pi: peer('@earendil-works/pi-coding-agent', {
    shows: /sonnet/i,
    shell: (command) => call('bash', { command }),
    setUp: ({ url, prompt, bin }) => ({
      files: { '.pi/agent/models.json': { providers: { anthropic: { baseUrl: url } } } },
      env: { ANTHROPIC_API_KEY: KEY },
      argv: [
        existsSync(bin('node')) ? bin('node') : process.execPath,
        bin('pi'),
        ...['--offline', '--provider', 'anthropic', '--model', MODEL],
        ...(prompt ? ['-p', prompt] : []),
      ],
    }),
  }),
};
