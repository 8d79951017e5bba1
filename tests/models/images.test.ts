import { describe, expect, test } from 'vitest';
import { call, PROVIDERS, project } from '../support/project.ts';
import { ASK, expectAnswer, expectFailure, PNG, refusal } from './helpers.ts';

const files = { 'a.png': PNG, 'b.png': PNG, 'note.txt': 'words\n' };
const read = (name) => call('Read', { file_path: name });
const imagesIn = (request) => request.turns.flatMap(({ images = [] }) => images);

describe.each(PROVIDERS)('with %s', (provider) => {
  test('an image that a tool read reaches the model beside the other results', async () => {
    const p = await project({ provider, files, script: [[read('a.png'), read('note.txt')], 'Seen.'] });
    expectAnswer(await p.run(ASK), 'Seen.');
    expect(imagesIn(p.model.requests[1])).toEqual([{ mediaType: 'image/png', data: PNG.toString('base64') }]);
    expect(p.results()[1]).toContain('words');
  });

  test('an image in the prompt reaches the model', async () => {
    const { runAgent } = await import('harness-code');
    const p = await project({ provider, script: ['Seen.'] });
    const image = { mediaType: 'image/png', data: PNG.toString('base64') };
    await runAgent(
      [
        { type: 'text', text: 'What is it?' },
        { type: 'image', ...image },
      ],
      p.options,
    );
    expect(imagesIn(p.model.requests[0])).toEqual([image]);
  });

  test('a refused image becomes a note for good, and an accepted one stays', async () => {
    const script = [read('a.png'), read('b.png'), refusal(400, 'Could not process image'), 'One.', 'Two.'];
    const p = await project({ provider, files, script });
    expectAnswer(await p.run(ASK), 'One.');
    expectAnswer(await p.run([...ASK, '-c']), 'Two.');
    expect(p.model.requests.map((request) => imagesIn(request).length)).toEqual([0, 1, 2, 1, 1]);
    expect(p.results()[1]).toContain('An image was removed');
  });
});

test.each([
  [413, 'Request Entity Too Large'],
  [500, 'Failed to load image or audio file'],
  [404, 'No endpoints found that support image input'],
])('an image is dropped after %i %s', async (status, message) => {
  const p = await project({ provider: 'openai', files, script: [read('a.png'), refusal(status, message), 'Done.'] });
  expectAnswer(await p.run(ASK), 'Done.');
  expect(imagesIn(p.model.requests[2])).toEqual([]);
});

test.each(['This deployment is not provisioned', 'llama-vision takes no seed'])(
  'an image is not blamed for "%s"',
  async (message) => {
    const p = await project({ model: 'llama-vision', files, script: [read('a.png'), refusal(400, message)] });
    expectFailure(await p.run(ASK).then(lastLine), 1, message);
    expect(p.model.requests).toHaveLength(2);
  },
);

const lastLine = (run) => ({ ...run, stderr: run.stderr.replace(/^· .*\n/, '') });

test('a model that cannot see is sent no image', async () => {
  const p = await project({ provider: 'deepseek', model: 'deepseek-v4-pro', files, script: [read('a.png'), 'Done.'] });
  expectAnswer(await p.run(ASK), 'Done.');
  expect(imagesIn(p.model.requests[1])).toEqual([]);
});
