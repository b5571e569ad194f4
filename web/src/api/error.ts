import { plain } from "../text/plain";

/** A refusal by the daemon. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
    readonly code?: string,
  ) {
    super(message);
  }
}

/** Reads a refusal, which is JSON or plain text. */
export async function refusal(response: Response): Promise<ApiError> {
  const type = response.headers.get("Content-Type") ?? "";
  const fallback = `The daemon answered ${response.status}.`;
  if (type.includes("json")) {
    const body: { error?: string; code?: string } = await response.json();
    return new ApiError(body.error ?? fallback, response.status, body.code);
  }
  const text = type.startsWith("text/plain") ? (await response.text()).trim() : "";
  return new ApiError(text || fallback, response.status);
}

/** Tells whether the daemon refused with this HTTP status, or this error code. */
export const refusedWith = (error: unknown, reason: number | string) =>
  error instanceof ApiError && [error.status, error.code].includes(reason);

/** Says why a request failed, for a person. */
export function explain(error: unknown): string {
  return error instanceof ApiError ? plain(error.message) : "The daemon did not answer.";
}
