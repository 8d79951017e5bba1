// Regenerates src/secrets/rules/ from secretlint's recommended rules (MIT).
// Only the patterns are kept: the package is 230 KB of code, too slow to load before every first request.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const [PACKAGE, VERSION] = ['@secretlint/secretlint-rule-preset-recommend', '13.1.0'];
/** These take in the text around a secret. src/secrets/shapes.ts finds the same secrets alone. */
const OTHER_RULES = /basicauth|database-connection-string|privatekey|filter-comments/;
const OTHER_PATTERNS = /SECRET|ACCOUNT|_authToken|x-oauth-basic/;

const folder = mkdtempSync(join(tmpdir(), 'secret-rules-'));
const tarball = execFileSync('npm', ['pack', '--silent', `${PACKAGE}@${VERSION}`], { cwd: folder, encoding: 'utf8' });
execFileSync('tar', ['xzf', tarball.trim()], { cwd: folder });
const { rules } = await import(pathToFileURL(join(folder, 'package/module/index.js')));

/** A rule keeps its patterns to itself, so it is given a text that notes what it is searched for. */
async function patternsOf(rule) {
  const patterns = [];
  const content = {
    matchAll(pattern) {
      patterns.push(pattern.source);
      return [];
    },
  };
  const context = { createTranslator: () => () => '', report() {} };
  await rule.create(context, {}).file({ content, filePath: '/a.txt', ext: '.txt' });
  return patterns.filter((source) => !OTHER_PATTERNS.test(source));
}

/** All are joined into one pattern, which has its own start and no groups. */
function bare(source) {
  const result = source.replace(/^(?:\\b|\(\?<!\\p\{L\}\))/, '').replace(/\((?:\?<\w+>|(?!\?))/g, '(?:');
  if (result.includes('\\p{')) throw new Error(`${source} needs the flag u.`);
  return result;
}

const lines = [];
for (const rule of rules.filter(({ meta }) => !OTHER_RULES.test(meta.id))) {
  const patterns = (await patternsOf(rule)).map(bare);
  const vendor = rule.meta.id.replace(/.*-rule-/, '');
  if (patterns.length > 0) lines.push(`  ${JSON.stringify(vendor)}: ${JSON.stringify(patterns)}`);
}
const write = (name, text) => writeFileSync(new URL(`../src/secrets/rules/${name}`, import.meta.url), text);
write('vendors.json', `{\n${lines.join(',\n')}\n}\n`);
const licence = readFileSync(join(folder, 'package/LICENSE'), 'utf8').trim();
write('NOTICE', `The patterns of vendors' keys are derived from ${PACKAGE} ${VERSION} (MIT).\n\n${licence}\n`);
rmSync(folder, { recursive: true });
