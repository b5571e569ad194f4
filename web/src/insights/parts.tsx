import type { ComponentChildren } from "preact";
import { plain } from "../text/plain";
import { AgentName } from "../ui/agent-mark";
import { Section } from "../ui/section";

export function Panel(props: {
  title: string;
  tools?: ComponentChildren;
  /** Said in place of the tools and the children, when there is nothing to count. */
  empty?: string | false;
  children: ComponentChildren;
}) {
  return (
    <Section class="insight" title={props.title} beside={!props.empty && props.tools}>
      <div class="card">{props.empty ? <p>{props.empty}</p> : props.children}</div>
    </Section>
  );
}

/** The few figures that sum up a panel. */
export function Headline({ figures }: { figures: Record<string, string> }) {
  return (
    <dl class="headline">
      {Object.entries(figures).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Names a tool or a command, and whose it is. */
export function ToolName(props: { name: string; unknown: string; client: string }) {
  return (
    <>
      {props.name ? <code>{plain(props.name)}</code> : props.unknown}{" "}
      <small class="quiet">
        <AgentName client={props.client} />
      </small>
    </>
  );
}

/** A table of figures. The first cell of each row heads it. */
export function Table(props: { name: string; headings: string[]; rows: ComponentChildren[][] }) {
  return (
    <table class="figures" aria-label={props.name}>
      <thead>
        <tr>
          {props.headings.map((text) => (
            <th key={text} scope="col">
              {text}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {props.rows.map(([head, ...cells], row) => (
          <tr key={row}>
            <th scope="row">{head}</th>
            {cells.map((cell, column) => (
              <td key={column}>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
