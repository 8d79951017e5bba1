// PDFium's C interface, as WebAssembly. Its objects are addresses in its own memory, and 0 is none.
import { init, type WrappedPdfiumModule } from '@embedpdf/pdfium';
import wasmBinary from '@embedpdf/pdfium/pdfium.wasm';

export type Pdfium = WrappedPdfiumModule & {
  /** A view of its memory, which is good only until that next grows. */
  bytesAt(address: number, length: number): Buffer;
  /** The address of `OUT_BYTES`, into which its functions may write what they give back. */
  out: number;
  floatAt(address: number): number;
};

export const OUT_BYTES = 64 * 1024;

export async function loadPdfium(): Promise<Pdfium> {
  const api = await init({ wasmBinary });
  api.PDFiumExt_Init();
  const { malloc, memory } = api.pdfium.wasmExports as typeof api.pdfium.wasmExports & {
    memory: { buffer: ArrayBuffer };
  };
  const bytesAt = (address: number, length: number): Buffer => Buffer.from(memory.buffer, address, length);
  return { ...api, bytesAt, out: malloc(OUT_BYTES), floatAt: (address) => bytesAt(address, 4).readFloatLE() };
}
