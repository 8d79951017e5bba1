/** The server said no. */
export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** Paths are relative to the page, whose own address has the token. */
export async function request(path: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(`api/v1/${path}`, init).catch(() => {
    throw new Error('harness cannot be reached. Is it still running?');
  });
  if (response.ok) return response;
  const { error = response.statusText } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, error);
}

export const post = (path: string, body: object = {}): Promise<Response> =>
  request(path, { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) });

export const createSession = async (): Promise<string> => (await (await post('sessions')).json()).id;
