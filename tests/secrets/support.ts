import { createHash, generateKeyPairSync } from 'node:crypto';
import { expect } from 'vitest';

/** Looks like a key, and is the same for the same seed. No key-shaped text is kept in the source. */
export function fake(seed, length = 24) {
  const blocks = [1, 2, 3].map((n) => createHash('sha512').update(`${seed} ${n}`).digest('base64'));
  return blocks.join('').replace(/[+/=]/g, '').slice(0, length);
}

export const githubToken = (seed) => `ghp_${fake(seed, 36)}`;

export function privateKey() {
  const pem = generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey.export({ type: 'pkcs1', format: 'pem' });
  return { pem, lines: pem.trim().split('\n').slice(1, -1) };
}

export const MASK = /\[secret:[\da-f]{12}\]/g;
export const masksIn = (text) => text.match(MASK) ?? [];
/** With each mask as a #. */
export const outline = (text) => text.replace(MASK, '#');

/** The model and the log have had no secret, nor a piece of twelve characters. */
export function expectKept(p, ...secrets) {
  const sent = [...p.model.requests, ...p.model.asides].map(({ body }) => JSON.stringify(body));
  expectNone([...sent, ...p.logs().map((log) => p.read(log))].join(), ...secrets);
}

export function expectNone(text, ...secrets) {
  const piecesOf = (secret) =>
    Array.from({ length: Math.max(1, secret.length - 11) }, (_, at) => secret.slice(at, at + 12));
  expect(secrets.filter((secret) => piecesOf(secret).some((piece) => text.includes(piece)))).toEqual([]);
}

/** A step that is made from the masks which the model has been shown so far, each once. */
export const withMasks = (step) => (request) =>
  step(...new Set(masksIn(request.turns.flatMap(({ role, text }) => (role === 'assistant' ? [] : text)).join())));
