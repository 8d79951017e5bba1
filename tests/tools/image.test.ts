import photon from '@silvia-odwyer/photon-node';
import { imageMeta } from 'image-meta';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { containing, failure, read, session, toolTurns } from './drive.ts';

const picture = (width, height) => new photon.PhotonImage(new Uint8Array(width * height * 4).fill(200), width, height);
const sentImages = (p) => toolTurns(p).flatMap(({ images }) => images);
const sentSizes = (p) => sentImages(p).map(({ data }) => imageMeta(Buffer.from(data, 'base64')));

test('a small image is sent as it is, typed by its bytes and not by its name', async () => {
  const image = picture(8, 4);
  const files = { 'a.jpg': image.get_bytes(), 'b.png': image.get_bytes_jpeg(80), c: image.get_bytes_webp() };
  const { p, results } = await session(files, [Object.keys(files).map((name) => read(name))]);
  expect(results).toEqual(Array(3).fill('Image, 8x4.'));
  expect(sentImages(p)).toEqual(
    ['png', 'jpeg', 'webp'].map((type, at) => ({
      mediaType: `image/${type}`,
      data: Buffer.from(Object.values(files)[at]).toString('base64'),
    })),
  );
});

test('a large image is scaled to fit, and keeps its shape', async () => {
  const files = { 'wide.png': picture(4000, 100).get_bytes(), 'thin.jpg': picture(1, 5000).get_bytes_jpeg(80) };
  const { p, results } = await session(files, [[read('wide.png'), read('thin.jpg')]]);
  expect(results).toEqual(['Image, 4000x100, scaled to 2000x50.', 'Image, 1x5000, scaled to 1x2000.']);
  expect(sentSizes(p)).toMatchObject([
    { type: 'png', width: 2000, height: 50 },
    { type: 'jpg', width: 1, height: 2000 },
  ]);
});

test('a photo that its camera tagged as turned is upright after scaling', async () => {
  const jpeg = picture(4000, 100).get_bytes_jpeg(80);
  // An Exif segment with one entry: orientation 6, a quarter turn.
  const exif = Buffer.from('ffe100224578696600004d4d002a00000008000101120003000000010006000000000000', 'hex');
  const { p } = await session({ 'a.jpg': Buffer.concat([jpeg.subarray(0, 20), exif, jpeg.subarray(20)]) }, [
    read('a.jpg'),
  ]);
  expect(sentSizes(p)).toMatchObject([{ width: 50, height: 2000 }]);
});

test('a damaged image is refused, prints nothing, and does not spoil the next', async () => {
  const large = picture(4000, 100).get_bytes();
  const files = { 'bad.png': Buffer.from(large).fill(7, 60, 200), 'stub.png': large.subarray(0, 10), 'ok.png': large };
  const p = await project({ files, script: [read('bad.png'), read('stub.png'), read('ok.png'), 'Done.'] });
  const { stdout, stderr } = await p.run(['-p', 'go', '--output-format', 'json']);
  expect([JSON.parse(stdout).result, stderr]).toEqual(['Done.', '']);
  expect(p.results()).toEqual([
    containing('damaged'),
    containing('not a whole'),
    'Image, 4000x100, scaled to 2000x50.',
  ]);
  expect(sentImages(p)).toHaveLength(1);
});

test('a small image that was cut short is never sent, since a provider would refuse the request', async () => {
  const image = picture(64, 64);
  const whole = { a: image.get_bytes(), b: image.get_bytes_jpeg(80), c: image.get_bytes_webp() };
  const files = Object.entries(whole).map(([name, bytes]) => [name, bytes.subarray(0, -14)]);
  const { results } = await session(Object.fromEntries(files), [files.map(([name]) => read(name))]);
  expect(results).toEqual(Array(3).fill(failure('not a whole')));
});

test('an image that claims more pixels than memory holds is refused unopened', async () => {
  const bytes = Buffer.from(picture(1, 1).get_bytes());
  bytes.writeUInt32BE(50_000, 16);
  bytes.writeUInt32BE(50_000, 20);
  expect((await session({ a: bytes }, [read('a')])).results).toEqual([failure('megapixels')]);
});
