/** The build inlines markdown files as strings. */
declare module '*.md' {
  const text: string;
  export default text;
}
