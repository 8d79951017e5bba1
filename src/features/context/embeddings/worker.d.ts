/** It is imported `with { type: 'text' }`, and the build inlines it as a string. */
declare const text: string;
export default text;
