const INTERPRETER = /^(?:(?:ba|z|da)?sh|python[\d.]*|node|ruby|perl|php)$/;

/** Which word of a command names the file that it runs. */
export const scriptPosition = (program: string): number => Number(INTERPRETER.test(program));
