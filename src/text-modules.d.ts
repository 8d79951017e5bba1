// The build inlines these as strings, and WebAssembly as bytes.

declare module '*.md' {
  const text: string;
  export default text;
}

declare module '*.jinja' {
  const text: string;
  export default text;
}

declare module '*.py' {
  const text: string;
  export default text;
}

declare module '*.sh' {
  const text: string;
  export default text;
}

declare module '*.wasm' {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}
