import assert from 'node:assert/strict';
import { test } from 'node:test';
import { paginate } from '../src/paginate.js';

test('a page holds its share of the items', () => {
  assert.deepEqual(paginate(['a', 'b', 'c', 'd'], 2, 2).items, ['c', 'd']);
});

test('a partly filled last page is counted', () => {
  assert.equal(paginate(['a', 'b', 'c', 'd', 'e'], 1, 2).pageCount, 3);
});
