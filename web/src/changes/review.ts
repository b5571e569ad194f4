import { signal } from "@preact/signals";
import { sendDraft } from "../steer/send";
import { Draft } from "../ui/draft";
import { recall, remember } from "../ui/storage";
import { type Comment, replyOf } from "./comment";

const reviews = new Map<string, Review>();

const written = (comment: Comment) => comment.text.trim() !== "";

/** A session's comments. Each is stored as it is typed, and stays until a reply with it was taken. */
export class Review {
  readonly all = signal<Comment[]>([]);
  /** The id of the comment whose field is open. */
  readonly editing = signal<string | undefined>(undefined);
  private readonly key;
  /** The reply that was last tried. It holds the request's id. */
  private readonly draft;

  private constructor(private readonly sessionId: string) {
    this.key = `whowaits.comments.${sessionId}`;
    this.draft = Draft.of(`${sessionId}.comments`);
    const load = () => {
      this.all.value = JSON.parse(recall(this.key) ?? "[]");
    };
    load();
    // Another tab's comments would otherwise be written over.
    addEventListener("storage", (event) => {
      if (event.key !== this.key) return;
      load();
      this.draft.value = "";
    });
  }

  static of(sessionId: string): Review {
    const review = reviews.get(sessionId) ?? new Review(sessionId);
    reviews.set(sessionId, review);
    return review;
  }

  /** The comments that say something. */
  get written(): Comment[] {
    return this.all.value.filter(written);
  }

  add(anchor: Omit<Comment, "id" | "text">): void {
    const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
    this.all.value = [...this.written, { ...anchor, id, text: "" }];
    this.editing.value = id;
  }

  /** Opens a comment's field, or none. One that was left empty is dropped. */
  edit(id: string | undefined): void {
    this.all.value = this.all.value.filter((comment) => written(comment) || comment.id === id);
    this.editing.value = id;
  }

  write(id: string, text: string): void {
    this.store(this.all.value.map((other) => (other.id === id ? { ...other, text } : other)));
  }

  remove(id: string): void {
    this.store(this.all.value.filter((comment) => comment.id !== id));
  }

  /** Sends comments as one reply. Whatever is typed while it is on its way stays. */
  async send(comments: Comment[]): Promise<void> {
    this.edit(undefined);
    // Lines may have moved since a try whose answer was lost, but only the same text runs once.
    this.draft.value ||= replyOf(comments);
    await sendDraft(this.sessionId, this.draft);
    const sent = ({ id, text }: Comment) => comments.some((c) => c.id === id && c.text === text);
    this.store(this.all.value.filter((comment) => !sent(comment)));
  }

  private store(comments: Comment[]): void {
    this.all.value = comments;
    const kept = this.written;
    remember(this.key, kept.length > 0 ? JSON.stringify(kept) : null);
    this.draft.value = "";
    if (!comments.some(({ id }) => id === this.editing.value)) this.editing.value = undefined;
  }
}
