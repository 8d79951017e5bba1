// The session's proxy, for the tools that do not read the usual variables.
import { PROXY } from '../network/proxy.ts';

export const PROXY_URL = `http://${PROXY.host}:${PROXY.port}`;

/** Java leaves the loopback out by itself. */
export const JAVA_PROXY = ['http', 'https'].flatMap((scheme) => [
  `${scheme}.proxyHost=${PROXY.host}`,
  `${scheme}.proxyPort=${PROXY.port}`,
]);
