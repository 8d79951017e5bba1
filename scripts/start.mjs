// `npm start` runs in the package's folder. The agent belongs in the one where the command was typed.
import './ready.mjs';

process.chdir(process.env.INIT_CWD ?? '.');
// npm's own variables would steer any npm that the agent runs back to this package.
for (const name of Object.keys(process.env)) {
  if (/^npm_(?:config_(?:local_prefix|prefix|global_prefix)$|package_|lifecycle_)/.test(name)) delete process.env[name];
}
await import('../dist/main.js');
