// The session's proxy, for Java, which does not read the usual variables.
import { PROXY } from '../network/proxy.ts';

/** Java leaves the loopback out by itself. */
export const JAVA_PROXY = ['http', 'https'].flatMap((scheme) => [
  `${scheme}.proxyHost=${PROXY.host}`,
  `${scheme}.proxyPort=${PROXY.port}`,
]);
