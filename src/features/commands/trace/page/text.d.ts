/** The page's files are imported `with { type: 'text' }`, and the build inlines them as strings. */
declare module '*.html' {
  const text: string;
  export default text;
}

declare module '*.css' {
  const text: string;
  export default text;
}

declare module '*/script.js' {
  const text: string;
  export default text;
}
