/** A git URL may carry a token as its user or its password, and the user may be an email address. */
export const withoutPasswords = (text: string): string => text.replace(/(https?:\/\/)[^/\s]*@/g, '$1');
