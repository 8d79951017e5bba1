// Endpoints, log-ins and local models.
export { type BrowserFlow, startBrowserFlow } from '../models/chatgpt/browser-flow.ts';
export { CODE_LIFETIME_MINUTES, startDeviceFlow } from '../models/chatgpt/device-flow.ts';
export { type Flow, type Service, serviceOf } from '../models/chatgpt/service.ts';
export { installationId, LoginStore } from '../models/chatgpt/store.ts';
export type { Login } from '../models/chatgpt/tokens.ts';
export {
  type Address,
  cleanKey,
  resolveAddress,
  resolveEndpoint,
  usesBuiltInModel,
  usesChatGptPlan,
} from '../models/endpoint.ts';
export { download } from '../models/local/download.ts';
export { Hub } from '../models/local/hub.ts';
export { llamaPackages } from '../models/local/llama.ts';
export { availableMemory, OFFERS } from '../models/local/offers.ts';
export { finishedName } from '../models/local/shelf.ts';
export { ownName, sourceOf } from '../models/local/source.ts';
export { Supply, withAlternatives } from '../models/local/supply.ts';
export { PRESETS } from '../models/presets.ts';
