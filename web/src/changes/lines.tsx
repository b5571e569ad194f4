import { useMemo, useState } from "preact/hooks";
import { Hunks, type Part } from "../session/diff";
import type { Line } from "../session/diff-lines";
import { anchorOf, type Comment } from "./comment";
import { CommentBox } from "./comment-box";
import type { Review } from "./review";

/** A comment, and the line on show that it is about, if there is one. */
export interface Placed {
  comment: Comment;
  line?: Line;
}

const STEPS: Record<string, number> = { ArrowUp: -1, ArrowDown: 1 };

/** A diff whose lines take comments. It is one stop for Tab, within which the arrows move. */
export function Lines(props: { path: string; parts: Part[]; placed: Placed[]; review: Review }) {
  const { path, parts, placed, review } = props;
  const lines = useMemo(() => parts.flatMap((part) => part.lines), [parts]);
  const [focused, setFocused] = useState<Line>();
  const stop = focused && lines.includes(focused) ? focused : lines[0];
  const on = (line: Line) => placed.filter((one) => one.line === line).map((one) => one.comment);

  const gutter = (line: Line) => (
    <button
      type="button"
      class="gutter"
      aria-label={`Comment on ${line.sign === "-" ? "removed " : ""}line ${line.number ?? ""}`}
      tabIndex={line === stop ? 0 : -1}
      onFocus={() => setFocused(line)}
      onKeyDown={moveByArrows}
      onClick={() => {
        const [comment] = on(line);
        if (comment) review.edit(comment.id);
        else review.add({ path, ...anchorOf(line, lines) });
      }}
    />
  );
  return (
    // biome-ignore lint/a11y: each line has a button for the keyboard.
    <div onClick={commentByTouch}>
      <Hunks
        path={path}
        parts={parts}
        reach={() => lines.findLastIndex((line) => on(line).length > 0)}
        gutter={gutter}
        below={(line) =>
          on(line).map((comment) => (
            <CommentBox key={comment.id} comment={comment} review={review} />
          ))
        }
      />
    </div>
  );
}

function moveByArrows(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
  const step = STEPS[event.key];
  if (!step) return;
  event.preventDefault();
  const diff = event.currentTarget.closest(".diff");
  const gutters = [...(diff?.querySelectorAll<HTMLElement>(".gutter") ?? [])];
  gutters[gutters.indexOf(event.currentTarget) + step]?.focus();
}

/** A number is too small for a finger, so there the whole line is its button. */
function commentByTouch({ target }: MouseEvent): void {
  if (!matchMedia("(pointer: coarse)").matches || getSelection()?.isCollapsed === false) return;
  if (!(target instanceof Element) || target.closest("button")) return;
  target.closest(".line")?.querySelector<HTMLElement>(".gutter")?.click();
}
