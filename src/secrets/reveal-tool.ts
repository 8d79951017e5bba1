export const REVEAL_TOOL = 'RevealSecret';
