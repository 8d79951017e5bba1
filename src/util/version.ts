/** The same as the package's; a test sees to that. */
export const VERSION = '0.1.0';
