import { maxResultBytes, partOf } from '../../../plugin/files.ts';
import type { Context, ToolOutput } from '../../../plugin/index.ts';
import { contentsOf, loadManual, pageNamed, searchManual } from './manual.ts';
import { describeSetup } from './setup.ts';

export async function answer(
  { page, search, offset = 0 }: { page?: string; search?: string; offset?: number },
  context: Context,
): Promise<ToolOutput> {
  const manual = loadManual();
  const pages = page ? [pageNamed(page, manual)] : manual;
  const text = search
    ? searchManual(search, pages)
    : page
      ? pageNamed(page, manual).text
      : await describeSetup(context, contentsOf(manual));
  return { content: partOf(text, offset, maxResultBytes(context)), paged: true };
}
