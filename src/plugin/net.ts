// Requests and connections that heed the user's proxy and rules.
export { evidentAddresses, isPrivateAddress } from '../host/addresses.ts';
export { openInBrowser } from '../host/browser.ts';
export { type Callback, listenForCallback, pastedQuery } from '../host/callback.ts';
export {
  bodyOf,
  exchange,
  type HttpRequest,
  piecesOf,
  redirectOf,
  send,
  tooLarge,
  unreachable,
} from '../host/http.ts';
export { type PrivateProxy, startPrivateProxy } from '../host/private-proxy.ts';
export { proxyFor } from '../host/proxy.ts';
export { dial, tunnel } from '../host/sandbox/network/dial.ts';
export { PROXY_URL } from '../host/sandbox/network/proxy.ts';
export { httpFailure } from '../models/failure.ts';
export { withRetries } from '../models/retry.ts';
export { parseAddress } from '../tools/web-address.ts';
export { type Route, Routes } from '../tools/web-route.ts';
