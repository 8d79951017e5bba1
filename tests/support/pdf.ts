/** A PDF with a line of text on each page, or a black square where that is empty. `bookmarks` gives page numbers by title. */
export function pdf(pages, { bookmarks = {}, isEncrypted = false, comment } = {}) {
  const pageAt = (at) => `${5 + 2 * at} 0 R`;
  const marks = Object.entries(bookmarks);
  const markAt = (at) => `${5 + 2 * pages.length + at} 0 R`;
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R /Outlines 4 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_text, at) => pageAt(at)).join(' ')}] >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
    `<< ${marks.length > 0 ? `/First ${markAt(0)}` : ''} >>`,
    ...pages.flatMap((text, at) => {
      const drawn = text ? `BT /F 12 Tf 50 700 Td (${text}) Tj ET` : '0 0 99 99 re f';
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] ${comment ? `/Annots [<< /Subtype /Text /Rect [9 9 29 29] /Contents (${comment}) >>]` : ''} /Resources << /Font << /F 3 0 R >> >> /Contents ${6 + 2 * at} 0 R >>`,
        `<< /Length ${drawn.length} >>\nstream\n${drawn}\nendstream`,
      ];
    }),
    ...marks.map(
      ([title, page], at) =>
        `<< /Title (${title}) /Dest [${pageAt(page - 1)} /Fit] ${at + 1 < marks.length ? `/Next ${markAt(at + 1)}` : ''} >>`,
    ),
  ];
  let body = '%PDF-1.4\n';
  const table = objects.map((object, at) => {
    const entry = `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${at + 1} 0 obj\n${object}\nendobj\n`;
    return entry;
  });
  const key = `<${'ab'.repeat(32)}>`;
  const lock = isEncrypted
    ? `/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >>`
    : '';
  const size = objects.length + 1;
  return `${body}xref\n0 ${size}\n0000000000 65535 f \n${table.join('')}trailer\n<< /Size ${size} /Root 1 0 R ${lock} >>\nstartxref\n${body.length}\n%%EOF\n`;
}
