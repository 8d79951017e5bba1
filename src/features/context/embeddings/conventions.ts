// How each family of models was trained to be used, which its files do not say.

export interface Conventions {
  query: string;
  passage: string;
  pooling: 'mean' | 'cls' | 'last_token';
}

const SEARCHING = 'Represent this sentence for searching relevant passages: ';

const FAMILIES: [name: RegExp, conventions: Partial<Conventions>][] = [
  [/\be5-(?:small|base|large)(?!-instruct)/i, { query: 'query: ', passage: 'passage: ' }],
  [/nomic-embed-text/i, { query: 'search_query: ', passage: 'search_document: ' }],
  [/embeddinggemma/i, { query: 'task: search result | query: ', passage: 'title: none | text: ' }],
  [/arctic-embed(?:-\w+-v2|2)/i, { query: 'query: ', pooling: 'cls' }],
  [/\bbge-\w+-en\b|mxbai-embed-large|arctic-embed/i, { query: SEARCHING, pooling: 'cls' }],
  [/\bbge-\w+-zh\b/i, { query: '为这个句子生成表示以用于检索相关文章：', pooling: 'cls' }],
  [/\bbge-/i, { pooling: 'cls' }],
  [
    /qwen3-embedding/i,
    { query: 'Instruct: Find the passages that answer the question\nQuery: ', pooling: 'last_token' },
  ],
];

export function conventionsOf(model: string): Conventions {
  const [, known] = FAMILIES.find(([name]) => name.test(model)) ?? [];
  return { query: '', passage: '', pooling: 'mean', ...known };
}
