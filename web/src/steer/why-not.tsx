import "./steer.css";
import type { Live } from "../api/types";
import { plain } from "../text/plain";

/** Says why something cannot be done to a session, and what would make it possible. */
export function WhyNot({ row, to }: { row: Live; to: "answer" | "reply" | "stop" }) {
  const why = row.why_not?.[to];
  if (!why) return null;
  const parts = plain(why).split(/`([^`]+)`/);
  return <p class="note why-not">{parts.map((part, i) => (i % 2 ? <code>{part}</code> : part))}</p>;
}
