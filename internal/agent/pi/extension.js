// Written by whowaits setup. "whowaits setup pi --remove" deletes it.
//
// It passes Pi's status to one whowaits process, and the user's replies and stops from
// that process to Pi. Pi never waits for it, and no handler changes what Pi does.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const [program, ...args] = ["whowaits", "hook", "pi"];
const restartAfterMs = 5000;
const successorTimeMs = 5000;
const orderTimeMs = 8000;
const lookEveryMs = 20;
const maxUnreadBytes = 8 << 20;

// Pi loads this file anew at /new, /resume, /fork and /reload, and the link outlives those.
const key = Symbol.for(JSON.stringify([program, ...args]));
globalThis[key] ??= { child: undefined, startedAt: 0, sessions: new Map() };
const link = globalThis[key];

function start(takesOrders) {
  link.startedAt = Date.now();
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
  const forget = () => {
    if (link.child === child) link.child = undefined;
  };
  child.on("error", forget).on("exit", forget);
  child.stdin.on("error", forget);
  createInterface({ input: child.stdout })
    .on("error", forget)
    .on("line", (line) => obey(line).catch(() => {}));
  child.unref();
  child.stdout.unref?.();
  child.stdin.unref?.();
  link.child = child;
  if (takesOrders) send({ orders: true });
}

function send(message) {
  const stdin = link.child?.stdin;
  if (stdin?.writableLength < maxUnreadBytes) stdin.write(`${JSON.stringify(message)}\n`);
}

// obey carries out a reply or a stop, and says how that went.
async function obey(line) {
  const { ask, reply: order } = JSON.parse(line);
  let ok = false;
  try {
    const session = link.sessions.get(order.session);
    ok = await (order.do === "stop" ? session.stop() : session.reply(order.text));
  } finally {
    send({ receipt: ask, ok });
  }
}

// happens reports whether something comes true in time. Pi's methods return before they have acted.
async function happens(isTrue) {
  for (const deadline = Date.now() + orderTimeMs; !isTrue(); ) {
    if (Date.now() > deadline) return false;
    await new Promise((resolve) => setTimeout(resolve, lookEveryMs).unref());
  }
  return true;
}

export default function (pi) {
  let ctx;
  let about; // what each message says of the session
  let work; // "turn" or "compaction", while that runs
  let turns = 0;
  let prompts = 0;
  let response; // the turn's latest
  let dialog; // another extension's, while it is open

  const session = {
    async reply(text) {
      const [wasIdle, before] = [ctx.isIdle(), prompts];
      if (dialog || !(wasIdle || work === "turn")) return false; // Pi takes none while it compacts
      pi.sendUserMessage(text, { deliverAs: "steer" });
      return happens(() => prompts > before || (wasIdle ? !ctx.isIdle() : ctx.hasPendingMessages()));
    },
    async stop() {
      const turn = turns;
      if (work) ctx.abort();
      // The turn would still wait for the dialog, and Pi has no method to close another's. Escape cancels it.
      if (work && dialog) process.stdin.emit("data", "\x1b");
      return happens(() => !work || turns > turn);
    },
  };

  function tell(type, fields) {
    // Only a terminal takes orders: a print run exits with its turn, and an RPC run's turns are its client's.
    if (!link.child && Date.now() - link.startedAt > restartAfterMs) start(about.mode === "tui");
    send({ type, ...about, ...fields });
  }

  function on(type, handle) {
    pi.on(type, (event, context) => {
      try {
        // With neither a terminal nor a transcript, it is some tool's subagent.
        if (context.mode !== "tui" && !context.sessionManager.getSessionFile()) return;
        ctx = context;
        about = { session: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, mode: ctx.mode };
        handle(event);
      } catch {
        // Pi goes on without us.
      }
    });
  }

  function begin(kind) {
    work = kind;
    tell("working");
  }

  function settle(end) {
    work = undefined;
    tell("settled", end);
    if (dialog) tell("dialog", dialog); // it has outlived the turn
  }

  on("session_start", () => {
    link.sessions.set(about.session, session);
    tell("opened");
  });
  on("session_shutdown", ({ reason }) => {
    if (dialog) tell("answered");
    link.sessions.delete(about.session);
    if (reason === "quit") return tell("closed");
    // The next session takes its place, unless this file has been removed.
    const closed = { type: "closed", ...about };
    setTimeout(() => link.sessions.has(closed.session) || send(closed), successorTimeMs).unref();
  });

  on("agent_start", () => {
    turns++;
    response = undefined;
    begin("turn");
  });
  on("message_end", ({ message }) => {
    if (message.role === "user") prompts++;
    if (message.role === "assistant") response = message;
  });
  on("agent_settled", ({ aborted }) => {
    const texts = response?.content.filter((block) => block.type === "text").map((block) => block.text);
    settle({
      stopReason: aborted ? "aborted" : response?.stopReason,
      error: response?.errorMessage,
      text: texts?.join("\n"),
    });
  });

  on("session_before_compact", ({ reason }) => reason === "manual" && !work && begin("compaction"));
  on("session_compact", () => work === "compaction" && settle({ stopReason: "stop" }));
  on("session_compact_failed", ({ aborted, errorMessage }) => {
    if (work === "compaction") settle({ stopReason: aborted ? "aborted" : "error", error: errorMessage });
  });

  on("ui_prompt_start", ({ kind, title }) => {
    dialog = { kind, title };
    tell("dialog", { ...dialog, inTurn: work !== undefined });
  });
  on("ui_prompt_end", () => {
    dialog = undefined;
    tell("answered");
  });
}
