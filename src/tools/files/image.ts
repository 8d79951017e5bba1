import { imageMeta } from 'image-meta';
import type { Content, ImagePart } from '../../core/messages.ts';
import { messageOf } from '../../util/index.ts';
import { asBuffer } from './encoding.ts';

// The strictest limits among the providers: 2000 pixels in a long conversation, and 5 MB as base64.
const MAX_SIDE = 2000;
const MAX_BYTES = 3.7 * 1024 * 1024;
/** Of the pictures in a document, in one result. Every later request carries them again. */
export const MAX_PICTURES = 5;
export const MAX_PICTURE_BYTES = 500 * 1024;
/** Decoding takes four bytes a pixel. */
const MAX_PIXELS = 100_000_000;

const MEDIA_TYPES: Record<string, string> = {
  png: 'image/png',
  jpg: 'image/jpeg',
  gif: 'image/gif',
  webp: 'image/webp',
};
/** Scaling drops the tag that tells a viewer to turn a photo. */
const EXIF_ROTATIONS: Record<number, number> = { 3: 180, 6: 90, 8: 270 };

export interface FittedImage {
  part: ImagePart;
  /** Such as `4000x3000, scaled to 2000x1500`. */
  size: string;
}

/** An image as every provider takes it. Its type comes from its bytes, whatever it was called. */
export async function fitImage(bytes: Uint8Array, maxBytes = MAX_BYTES): Promise<FittedImage> {
  const { type = '', width = 0, height = 0, orientation = 1 } = metaOf(bytes);
  const mediaType = MEDIA_TYPES[type];
  const size = `${width}x${height}`;
  if (!mediaType || width * height === 0 || !hasEnd(type, asBuffer(bytes)))
    throw new Error('It is not a whole PNG, JPEG, GIF or WebP image.');
  if (width * height > MAX_PIXELS)
    throw new Error(`At ${size} it is over the limit of ${MAX_PIXELS / 1e6} megapixels.`);
  if (Math.max(width, height) <= MAX_SIDE && bytes.length <= maxBytes) return { part: toPart(mediaType, bytes), size };

  const { default: photon } = await import('@silvia-odwyer/photon-node');
  const scale = Math.min(1, MAX_SIDE / Math.max(width, height));
  const scaled = (side: number): number => Math.max(1, Math.round(side * scale));
  const stages: InstanceType<typeof photon.PhotonImage>[] = [];
  const kept = (image: (typeof stages)[number]): typeof image => stages[stages.push(image) - 1] ?? image;
  try {
    const original = kept(photon.PhotonImage.new_from_byteslice(bytes));
    const small = kept(photon.resize(original, scaled(width), scaled(height), photon.SamplingFilter.Triangle));
    const rotation = EXIF_ROTATIONS[orientation];
    const upright = rotation ? kept(photon.rotate(small, rotation)) : small;
    const lossless = type === 'jpg' ? undefined : upright.get_bytes();
    const part =
      lossless && lossless.length <= maxBytes
        ? toPart('image/png', lossless)
        : toPart('image/jpeg', upright.get_bytes_jpeg(75));
    return { part, size: `${size}, scaled to ${upright.get_width()}x${upright.get_height()}` };
  } catch {
    throw new Error('It is damaged, and could not be scaled down.');
  } finally {
    for (const image of stages) image.free();
  }
}

/** An image that can't be sent becomes a line that says why. */
export function fitImages(content: readonly Content[], maxBytes?: number): Promise<Content[]> {
  const fit = (part: ImagePart): Promise<Content> =>
    fitImage(Buffer.from(part.data, 'base64'), maxBytes).then(
      (fitted) => fitted.part,
      (error: unknown) => ({ type: 'text', text: `[An image was left out. ${messageOf(error)}]` }),
    );
  return Promise.all(content.map((part) => (part.type === 'image' ? fit(part) : part)));
}

/** Catches a file that was cut short without decoding it. Other data may follow an image's end. */
function hasEnd(type: string, bytes: Buffer): boolean {
  if (type === 'png') return bytes.includes('IEND');
  if (type === 'webp') return bytes.readUInt32LE(4) + 8 <= bytes.length;
  if (type === 'gif') return bytes.subarray(-64).includes(';');
  return bytes.includes('ffd9', 0, 'hex');
}

function metaOf(bytes: Uint8Array): Partial<ReturnType<typeof imageMeta>> {
  try {
    return imageMeta(bytes);
  } catch {
    return {};
  }
}

function toPart(mediaType: string, bytes: Uint8Array): ImagePart {
  return { type: 'image', mediaType, data: asBuffer(bytes).toString('base64') };
}
