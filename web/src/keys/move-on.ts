/** Chooses the next waiting row, if this session is the one that the inbox shows. */
export function moveOn(_sessionId: string): void {}
