/** Only a person with a browser can get further. */
export class LoginNeeded extends Error {}

/** The server has forgotten the session, and so has not acted on the request. */
export class SessionExpired extends Error {}
