import type { Offer } from "./commands";

/** About how long a finger takes to land, once its owner has decided. */
export const SETTLE_MS = 700;
/** The longest pause in a sentence that is being typed. */
const TYPING_MS = 2000;

/**
 * Tells keys that were meant for a command from those that only happen to reach it. All times are
 * in milliseconds, on the clock of `performance.now`.
 */
export class KeyGuard {
  private disturbedAt = -Infinity;
  private actedAt = -Infinity;
  private typedAt = -Infinity;
  /** The offer whose field the user may believe to be open. */
  private unopened?: Offer;

  /** Notes that the user was not looking at the page until now, or pressed a key that means nothing. */
  disturb(at: number): void {
    this.disturbedAt = at;
  }

  /** Notes a character that went into a field. */
  type(at: number): void {
    this.typedAt = at;
  }

  /** Notes that the user has left the field, or has sent its text. */
  endTyping(): void {
    this.typedAt = -Infinity;
  }

  /** Whether a key belongs to a sentence whose field has gone from under it, or never opened. */
  stillTyping(at: number, offer?: Offer): boolean {
    return at - this.typedAt < TYPING_MS && !(offer && offer === this.unopened);
  }

  /** Whether a key may run an offer. One that is refused counts too, so that mashing never gets through. */
  admit(offer: Offer, at: number): boolean {
    const { command, since } = offer;
    if (command.target === undefined) return true;
    const ready = Math.max(since, this.disturbedAt);
    if (command.quick) return at - ready >= SETTLE_MS;
    const admitted = at - Math.max(ready, this.actedAt) >= SETTLE_MS;
    this.actedAt = at;
    this.unopened = command.opensField && !admitted ? offer : undefined;
    if (this.unopened) this.type(at);
    return admitted;
  }
}
