import "./steer.css";
import type { Live } from "../api/types";
import { plain } from "../text/plain";

/** Says what was seen of a session that may be running away, or be in another's way. */
export function Hint({ row }: { row: Live }) {
  const shared =
    row.shared_files && `Another session here also edited ${row.shared_files.join(", ")}`;
  if (!row.hint && !shared) return null;
  return (
    <p class="hint">
      <svg viewBox="0 0 16 16" role="img">
        <title>{row.hint ? "May be running away" : "Warning"}</title>
        <path d="M8 2 14.5 13.5h-13ZM8 6.5v3m0 2v.01" />
      </svg>
      {plain([row.hint, shared].filter(Boolean).join(" · "))}
    </p>
  );
}
