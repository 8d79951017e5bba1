import { beforeEach, expect, test } from 'vitest';
import { fake, MASK } from '../../secrets/support.ts';
import { BYPASS } from '../../support/project.ts';
import { needSandbox, scratchProject, take, takeAsking, unseen } from './support.ts';

beforeEach(needSandbox);

const SETTINGS = {
  MAX_TOKENS: '4096',
  MAX_TOKEN: '8192',
  CLAUDE_CODE_MAX_OUTPUT_TOKENS: '32000',
  TOKEN_LIMIT: '10000000',
  ACCESS_TOKEN_TTL: '15m',
  PASSWORD_MIN_LENGTH: '12',
  SORT_KEY: 'name',
  PRIMARY_KEY: 'customer_account_id',
  CACHE_KEY: 'deps-v2-9f86d081884c7d65',
  AUTH_ENABLED: 'true',
  USE_AUTH: '0',
  AUTH_URL: 'https://login.example.com/oauth2/authorize',
  COOKIE_DOMAIN: '.example.com',
  EOS_TOKEN: '</s>',
};
const SECRETS = {
  DIRENV_DIFF: 'eJyrVipQslJQqq7VUVDKA7Nq',
  DB_PASSWORD: 'hunter2',
  ADMIN_PASS: '1234',
  REDIS_PASSWORD: 'on',
  STRIPE_KEY: 'abc',
  API_TOKEN: '4096',
  API_TOKENS: '123456,654321',
  COSMOS_PRIMARY_KEY: fake('cosmos', 60),
  OAUTH_TOKEN_URL: `https://example.com/?key=${fake('query')}`,
  PASSWORD_LENGTH: fake('misnamed'),
  ORIGIN: `https://${fake('login')}@example.com/repository`,
};
const lines = (variables) => Object.entries(variables).map(([name, value]) => `${name}=${value}`);

test('settings that only sound like secrets reach a command unmasked, and secrets do not, however short', async () => {
  const env = { ...SETTINGS, ...SECRETS };
  const [result] = await take(await scratchProject(), [unseen('env')], { env });
  expect(
    result
      .split('\n')
      .filter((line) => line.split('=')[0] in env)
      .sort(),
  ).toEqual(lines(SETTINGS).sort());
});

test('in a secret file, such settings stay in sight beside the masks', async () => {
  const { DB_PASSWORD, COSMOS_PRIMARY_KEY } = SECRETS;
  const files = { '.env': lines({ ...SETTINGS, DB_PASSWORD, COSMOS_PRIMARY_KEY }).join('\n') };
  const [result] = await take(await scratchProject({ files }), ['cat .env'], { args: [BYPASS] });
  expect(
    result
      .replace(MASK, '#')
      .split('\n')
      .slice(0, lines(SETTINGS).length + 2),
  ).toEqual(lines({ ...SETTINGS, DB_PASSWORD: '#', COSMOS_PRIMARY_KEY: '#' }));
});

test('reading such a setting needs no approval, as reading a secret does', async () => {
  const steps = ['echo $MAX_TOKENS $SORT_KEY', 'echo $API_TOKEN'];
  const { asked } = await takeAsking(await scratchProject(), steps, false, { permissionMode: 'default' });
  expect(asked.map(({ input }) => input.command)).toEqual([steps[1]]);
});
