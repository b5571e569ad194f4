import "./step.css";
import { useMemo } from "preact/hooks";
import type { Message, Session } from "../api/types";
import { Link, sessionPath } from "../shell/router";
import { moment } from "../text/format";
import { Markdown } from "../text/markdown";
import { Marked } from "../text/marks";
import { plain, safeLink } from "../text/plain";
import { classes } from "../ui/controls";
import { ToolCall } from "./call";
import { Fold } from "./fold";
import { Long } from "./long";
import { anchorOf, Permalink } from "./permalink";
import type { Step } from "./steps";
import type { Todo } from "./todos";

interface Props {
  step: Step;
  agent: string;
  subagents: Session[];
  /** Whether the address names its message or one of its results. */
  linked: boolean;
  /** Whether later messages are not loaded. */
  partial: boolean;
  /** Whether it stands under the line of a run. */
  inRun?: boolean;
  /** The to-do list as it leaves it. */
  todos?: Todo[];
  onOpen?: () => void;
}

/** One step. It is drawn again only when something in it has changed. */
export function StepView(props: Props) {
  const {
    step: { message, results },
    agent,
    subagents,
    linked,
    partial,
    inRun,
    todos,
  } = props;
  return useMemo(
    () => (
      <li
        id={anchorOf(message)}
        class={classes("step", message.kind, message.inherited && "inherited", inRun && "in-run")}
        aria-current={linked ? "location" : undefined}
        onClickCapture={props.onOpen}
      >
        <Content {...props} />
        <Permalink message={message} />
      </li>
    ),
    [
      message,
      results.length,
      results.at(-1),
      agent,
      linked,
      inRun,
      todos,
      message.delegates && subagents,
      results.length === 0 && partial,
    ],
  );
}

const verbatim = (text: string) => (
  <p class="verbatim">
    <Marked text={text} />
  </p>
);

const SPEAKERS = { prompt: "You", brief: "Brief", error: "Error" };

function Content({ step, agent, subagents, linked, partial, todos }: Props) {
  const { message } = step;
  const target = message.link && targetOf(message.link);
  if (target) {
    return (
      <p class="leads">
        <b>Notice</b> <Marked text={plain(message.text)} /> {target}
      </p>
    );
  }
  switch (message.kind) {
    case "prompt":
    case "brief":
    case "error":
      return (
        <>
          <Byline who={SPEAKERS[message.kind]} message={message} />
          <Long text={message.text} show={verbatim} />
        </>
      );
    case "reply":
      return (
        <>
          <Byline who={agent} message={message} />
          <Long text={message.text} show={(text) => <Markdown text={text} />} keepStart />
        </>
      );
    case "call":
    case "result":
      return <ToolCall {...{ step, subagents, linked, partial, todos }} />;
    case "thinking":
    case "notice":
      return (
        <Fold
          name={message.kind === "thinking" ? "Thinking" : "Notice"}
          preview={message.text}
          linked={linked}
        >
          <Long text={message.text} show={verbatim} />
        </Fold>
      );
  }
}

/** Returns the link to another session or to a web page, or null for any other address. */
function targetOf({ session_id, url = "" }: NonNullable<Message["link"]>) {
  if (session_id) return <Link href={sessionPath(session_id)}>Open that session</Link>;
  const page = safeLink(url);
  if (!page?.startsWith("http")) return null;
  return (
    <a href={page} target="_blank" rel="noopener noreferrer">
      {page}
    </a>
  );
}

function Byline({ who, message }: { who: string; message: Message }) {
  return (
    <p class="byline">
      <strong>{who}</strong>{" "}
      {message.at !== undefined && <time class="quiet">{moment(message.at)}</time>}
      {message.inherited && <span class="tag">before the fork</span>}
    </p>
  );
}
