import { clientLabel, clients } from "../text/names";

const NEUTRAL = "M4.5 4.5h7v7h-7z";

/** Finds the agent behind a client's name, which may be the one that it gives an MCP server. */
const agentOf = (client: string) =>
  clients.value?.find(
    ({ name, mcp_name }) =>
      client === name || (mcp_name && `${client}-`.startsWith(`${mcp_name}-`)),
  );

/** An agent's mark in its colour. Beside the agent's name it is `decorative`, and is not read out. */
export function AgentMark({ client, decorative }: { client: string | null; decorative?: boolean }) {
  const agent = agentOf(client ?? "");
  const label = clientLabel(client);
  // The tooltip is an attribute, since an svg's title would be part of the text around it.
  return (
    <span
      class="agent-mark"
      role="img"
      aria-hidden={decorative || !label}
      aria-label={label}
      title={decorative ? undefined : label}
    >
      <svg viewBox="0 0 16 16" aria-hidden="true" fill={agent?.color ?? "currentColor"}>
        {clients.value && <path d={agent?.mark ?? NEUTRAL} />}
      </svg>
    </span>
  );
}

/** An agent's mark and name. */
export function AgentName({ client }: { client: string | null }) {
  return (
    <span class="agent-name">
      <AgentMark client={client} decorative />
      {clientLabel(client)}
    </span>
  );
}
