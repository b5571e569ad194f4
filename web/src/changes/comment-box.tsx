import { useLayoutEffect, useRef } from "preact/hooks";
import { revealed } from "../text/plain";
import { Button, TextButton } from "../ui/controls";
import { PromptField } from "../ui/prompt-field";
import { type Comment, placeOf } from "./comment";
import type { Review } from "./review";

/** A comment, or its field. One that is not under its line quotes it. */
export function CommentBox(props: { comment: Comment; review: Review; quoted?: boolean }) {
  const { comment, review, quoted } = props;
  const editing = review.editing.value === comment.id;
  const box = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => {
    if (!editing) return;
    box.current?.querySelector("textarea")?.focus({ preventScroll: true });
    box.current?.scrollIntoView({ block: "nearest" });
  }, [editing]);

  const backToLine = () =>
    box.current?.previousElementSibling?.querySelector<HTMLElement>(".gutter")?.focus();
  const close = (event: Event) => {
    event.preventDefault();
    backToLine();
    review.edit(undefined);
  };
  const remove = () => {
    backToLine();
    review.remove(comment.id);
  };
  const draft = {
    get value() {
      return comment.text;
    },
    set value(text) {
      review.write(comment.id, text);
    },
  };
  return (
    <form
      ref={box}
      class="stack comment"
      aria-label={`Comment on ${placeOf(comment)}`}
      onSubmit={close}
      onKeyDown={(event) => event.key === "Escape" && !event.isComposing && close(event)}
    >
      {quoted && (
        <div>
          <code>{placeOf(comment)}</code>
          <pre class="verbatim">{revealed(comment.quote.trim()) || " "}</pre>
        </div>
      )}
      {editing ? (
        <PromptField
          draft={draft}
          rows={2}
          aria-label="Comment"
          placeholder="What should change?"
        />
      ) : (
        <p class="verbatim">{comment.text}</p>
      )}
      <div class="actions">
        {editing ? (
          <Button type="submit">Done</Button>
        ) : (
          <TextButton onClick={() => review.edit(comment.id)}>Edit</TextButton>
        )}
        <TextButton onClick={remove}>Remove</TextButton>
      </div>
    </form>
  );
}
