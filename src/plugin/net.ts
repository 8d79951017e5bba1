// Requests and connections that heed the user's proxy and rules.
export { isPrivateHost } from '../host/addresses.ts';
export { openInBrowser } from '../host/browser.ts';
export { type Callback, listenForCallback } from '../host/callback.ts';
export { ConnectionError, fetchText, type HttpRequest, type HttpResponse, send } from '../host/http.ts';
export { connectOnward, type PrivateProxy, startPrivateProxy } from '../host/private-proxy.ts';
export { PROXY_URL } from '../host/sandbox/network/proxy.ts';
export { parseAddress } from '../tools/web-address.ts';
export { type Route, Routes } from '../tools/web-route.ts';
