import { expect, test } from 'vitest';
import { agent, bash, cast, write } from '../features/agents/support.ts';

test.each(['text', 'json', 'stream-json'])(
  'with %s output, each distinct refusal gets one line with its fix, in a subagent too',
  async (format) => {
    const p = await cast({
      TOP: [bash('npm test'), bash('npm test'), agent('CHILD'), 'Over.'],
      CHILD: [write('a'), 'x'],
    });
    const { status, stderr } = await p.run(['-p', 'TOP', '--output-format', format]);
    expect([status, stderr.split('\n').filter((line) => /refused/i.test(line))]).toEqual([
      0,
      [
        expect.stringMatching(/^harness: Refused Bash \(npm test\), because .* To allow it: --allowedTools/),
        expect.stringMatching(/^harness: Refused Write \(a\), because .* To allow it: --/),
      ],
    ]);
  },
);
