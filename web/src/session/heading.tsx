import type { Live } from "../api/types";
import { StatusIcon, statusName } from "../ui/status";

/** Heads a session's view that is not its conversation. */
export function Heading({ title, row }: { title: string; row: Live | undefined }) {
  return (
    <div class="session-heading">
      <h1 class="clip">{title}</h1>
      {row && (
        <p class="note">
          <StatusIcon state={row} /> {statusName(row)}
        </p>
      )}
    </div>
  );
}
