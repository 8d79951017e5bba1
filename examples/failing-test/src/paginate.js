/** One page of `items`. Pages are numbered from 1. */
export function paginate(items, page, pageSize) {
  const pageCount = Math.floor(items.length / pageSize);
  const start = (page - 1) * pageSize;
  return { items: items.slice(start, start + pageSize), pageCount, hasNext: page < pageCount };
}
