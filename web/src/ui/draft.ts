import { signal } from "@preact/signals";
import { recall, remember } from "./storage";

const drafts = new Map<string, Draft>();

/** Typed text that outlives its field and the page, until it has been sent. */
export class Draft {
  private readonly text;
  /** The request whose outcome is not known. */
  private request: { id: string; text: string } | null;

  private constructor(private readonly key: string) {
    this.text = signal(recall(key) ?? "");
    this.request = JSON.parse(recall(`${key}.request`) ?? "null");
  }

  static of(name: string): Draft {
    const draft = drafts.get(name) ?? new Draft(`whowaits.draft.${name}`);
    drafts.set(name, draft);
    return draft;
  }

  get value(): string {
    return this.text.value;
  }

  set value(text: string) {
    this.text.value = text;
    remember(this.key, text || null);
    if (!text) this.forgetRequest();
  }

  /** Names a request that sends the text. The same text gets the same id, until that is forgotten. */
  requestId(): string {
    if (this.request?.text !== this.value) {
      // randomUUID is missing from a page that was reached over plain HTTP.
      this.request = { id: crypto.getRandomValues(new Uint32Array(4)).join("-"), text: this.value };
      remember(`${this.key}.request`, JSON.stringify(this.request));
    }
    return this.request.id;
  }

  forgetRequest(): void {
    this.request = null;
    remember(`${this.key}.request`, null);
  }

  /** Removes text that was sent, and keeps whatever was typed while it was on its way. */
  sent(text: string): void {
    this.forgetRequest();
    if (this.value.startsWith(text)) this.value = this.value.slice(text.length).trimStart();
  }
}
