import { liveRows } from "../live/view";
import { Link, sessionPath } from "../shell/router";
import { project } from "../text/format";
import { clientLabel } from "../text/names";
import { plain } from "../text/plain";
import { AgentMark } from "../ui/agent-mark";
import { Section } from "../ui/section";
import type { Choices } from "./api";

/** Lists the sessions that were started in tmux, each with the command that attaches to it. */
export function Windows({ windows }: Pick<Choices, "windows">) {
  if (windows.length === 0) return null;
  const titleOf = (id: string) => liveRows.value.find((row) => row.id === id)?.title;
  return (
    <Section title="Running in tmux">
      <ul class="card rows">
        {windows.map(({ session_id, client, directory, attach }) => (
          <li key={attach} class="wrap workspace">
            <Link class="clip" href={sessionPath(session_id)}>
              <AgentMark client={client} decorative /> {project(directory)}:{" "}
              {plain(titleOf(session_id) || clientLabel(client))}
            </Link>
            <code class="attach">{plain(attach)}</code>
          </li>
        ))}
      </ul>
    </Section>
  );
}
