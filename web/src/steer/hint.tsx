import "./steer.css";
import type { Live } from "../api/types";
import { plain } from "../text/plain";

/** Says what was seen of a session that may be running away. */
export function Hint({ row }: { row: Live }) {
  if (!row.hint) return null;
  return (
    <p class="hint">
      <svg viewBox="0 0 16 16" role="img">
        <title>May be running away</title>
        <path d="M8 2 14.5 13.5h-13ZM8 6.5v3m0 2v.01" />
      </svg>
      {plain(row.hint)}
    </p>
  );
}
