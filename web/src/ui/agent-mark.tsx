import { clientLabel } from "../text/names";

/** An agent's mark in its colour. Beside the agent's name it is `decorative`, and is not read out. */
export function AgentMark({ client, decorative }: { client: string | null; decorative?: boolean }) {
  return (
    <svg
      class="icon agent-mark"
      viewBox="0 0 16 16"
      role="img"
      aria-hidden={decorative}
      aria-label={clientLabel(client) || "Agent"}
    >
      <path d="M4 4h8v8H4z" />
    </svg>
  );
}
