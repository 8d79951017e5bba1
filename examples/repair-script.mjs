// What the scripted model says to repair examples/failing-test. Give `STEPS` to `startEndpoint`.
import { call } from '../tests/support/endpoint/index.mjs';

export const PROMPT = 'The tests fail. Find out why and fix it.';

// Without a terminal, the default reporter differs between versions of Node.
export const TEST_ARGS = ['--test', '--test-reporter=spec'];

const SOURCE = 'src/paginate.js';
const runTests = call('Bash', { command: `node ${TEST_ARGS.join(' ')}` });

/** Even a script should not claim a success that it has not seen. */
const verdict = ({ result = '' }) =>
  /\bfail 0\b/.test(result)
    ? `${SOURCE} rounded the page count down, which lost a partly filled last page. It now rounds up, and the tests pass.`
    : 'The tests still fail.';

export const STEPS = [
  { text: 'I will run the tests to see the failure.', ...runTests },
  { text: 'The page count is one short.', ...call('Grep', { pattern: 'pageCount', path: 'src' }) },
  call('Read', { file_path: SOURCE }),
  {
    text: 'Rounding down loses a partly filled last page.',
    ...call('Edit', { file_path: SOURCE, old_string: 'Math.floor', new_string: 'Math.ceil' }),
  },
  runTests,
  verdict,
  // For when the tests fail, and the harness sends the model back.
  verdict,
];
