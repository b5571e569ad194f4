// Written by whowaits setup. "whowaits setup opencode --remove" deletes it.
//
// It passes OpenCode's status events to one whowaits process, and the user's answers,
// replies and stops from that process to OpenCode. OpenCode never waits for it. Version 1
// calls "server", at the end of this file, and version 2 calls "setup".
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const [program, ...args] = ["whowaits", "hook", "opencode"];
const wanted = /^(session\.(created|updated|deleted|status|error)|permission\.(asked|replied)|question\.\w+)$/;
const wanted2 = /^(session\.(deleted|execution\.\w+)|permission\.(asked|replied)|form\.\w+)$/;
const restartAfterMs = 5000;
const maxUnreadBytes = 8 << 20;
const maxRemembered = 256;
const promptTimeMs = 8000;

// The open asks by OpenCode's id, and the input of each call that is under way.
const asks = new Map();
const calls = new Map();
// How to prompt and interrupt each session, the parent of each subagent, and the sessions at work.
const drivers = new Map();
const parents = new Map();
const running = new Set();
// In version 1: each session's latest prompt, and who waits to hear that it has another.
const prompts = new Map();
const awaitingPrompt = new Map();
// In version 2: the folder of each session, and the events that have been passed on.
const folders = new Map();
const heard = new Map();

let child;
let startedAt = 0;

function start() {
  startedAt = Date.now();
  // A private server of version 2 speaks for the terminal or the ACP agent that started it.
  const env = {
    ...process.env,
    OPENCODE_OWNER_PID: `${process.argv.includes("--stdio") ? process.ppid : process.pid}`,
  };
  const started = spawn(program, args, { env, stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
  const forget = () => {
    if (child === started) child = undefined;
  };
  started.on("error", forget).on("exit", forget);
  started.stdin.on("error", forget);
  started.stdout.on("error", forget);
  createInterface({ input: started.stdout }).on("line", (line) => answer(line).catch(() => {}));
  started.unref();
  started.stdout.unref?.();
  started.stdin.unref?.();
  child = started;
  send({ orders: true });
}

function send(message) {
  try {
    if (!child && Date.now() - startedAt > restartAfterMs) start();
    if (child && child.stdin.writableLength < maxUnreadBytes) child.stdin.write(`${JSON.stringify(message)}\n`);
  } catch {
    // OpenCode goes on without us.
  }
}

function remember(map, key, value) {
  map.delete(key);
  if (map.size >= maxRemembered) map.delete(map.keys().next().value);
  map.set(key, value);
}

function noteWork(sessionID, working) {
  if (working) return running.add(sessionID);
  running.delete(sessionID);
  for (const [id, ask] of asks) if (ask.sessionID === sessionID) asks.delete(id);
}

// stop ends the turns of a session's subagents, and then its own, which theirs would wake.
async function stop(sessionID) {
  for (const id of [...running]) if (parents.get(id) === sessionID) await stop(id);
  // An interrupt alone would leave the dialog in the terminal. One refusal may settle several asks.
  for (const ask of [...asks.values()]) if (ask.sessionID === sessionID) await ask.refuse().catch(() => {});
  await drivers.get(sessionID).interrupt();
  return true;
}

async function carryOut(reply) {
  if (reply.do === "stop") return stop(reply.session);
  if (reply.do === "reply") return drivers.get(reply.session).prompt(reply.text);
  const ask = asks.get(reply.request);
  const given = await ask?.give(reply);
  if (given !== true || !reply.feedback) return given;
  // The refusal ends the turn, which would take a prompt down with it.
  await drivers.get(ask.sessionID).interrupt();
  return drivers.get(ask.sessionID).prompt(reply.feedback);
}

// answer carries out an order, or an answer unless the terminal was first, and says how that went.
async function answer(line) {
  const { ask, reply } = JSON.parse(line);
  let ok = false;
  try {
    ok = (await carryOut(reply)) === true;
  } finally {
    send({ receipt: ask, ok });
  }
}

function driver(client, id) {
  return {
    interrupt: () => client.session.abort({ path: { id }, throwOnError: true }),
    // OpenCode accepts a prompt before it has taken it, and would give it the default agent.
    async prompt(text) {
      const { agent, model, variant = model.variant } = prompts.get(id);
      const taken = new Promise((resolve) => {
        awaitingPrompt.set(id, resolve);
        setTimeout(resolve, promptTimeMs, false).unref();
      });
      const body = { agent, model, variant, parts: [{ type: "text", text }] };
      await client.session.promptAsync({ path: { id }, body, throwOnError: true });
      return taken;
    },
  };
}

// notePrompt takes a user's message, which is announced again whenever it changes.
function notePrompt({ id, sessionID, agent, model, variant }) {
  if (id <= prompts.get(sessionID)?.id) return;
  remember(prompts, sessionID, { id, agent, model, variant });
  awaitingPrompt.get(sessionID)?.(true);
  awaitingPrompt.delete(sessionID);
}

function follow({ type, properties }, client) {
  const { id, sessionID, info, status } = properties;
  const give = async ({ url, body }) => {
    // The client has no method for a question's answer or a refusal's reason.
    const result = await client._client.post({ url, body, headers: { "Content-Type": "application/json" } });
    return result?.data;
  };
  if (type.endsWith(".asked")) {
    const url = type === "question.asked" ? `/question/${id}/reject` : `/permission/${id}/reply`;
    asks.set(id, { give, sessionID, refuse: () => give({ url, body: { reply: "reject" } }) });
  } else if (properties.requestID) asks.delete(properties.requestID);
  else if (info?.parentID) remember(parents, info.id, info.parentID);
  else if (status) {
    remember(drivers, sessionID, driver(client, sessionID));
    noteWork(sessionID, status.type !== "idle");
  }
}

async function server({ client, directory, worktree }) {
  send({ type: "loaded" });
  return {
    event: async ({ event }) => {
      if (event.type === "message.updated" && event.properties?.info?.role === "user")
        notePrompt(event.properties.info);
      if (!wanted.test(event.type) || !event.properties) return;
      follow(event, client);
      const { sessionID, tool } = event.properties;
      send({ ...event, directory, worktree, call: calls.get(`${sessionID} ${tool?.callID}`) });
    },
    // A call that fails or is refused has no "after".
    "tool.execute.before": async ({ sessionID, callID }, call) => remember(calls, `${sessionID} ${callID}`, call),
    "tool.execute.after": async ({ sessionID, callID }) => {
      calls.delete(`${sessionID} ${callID}`);
    },
  };
}

// describe says whose subagent a session is, before anything else is said of it.
async function describe(ctx, sessionID, depth = 0) {
  if (folders.has(sessionID) || depth > 16) return;
  const info = await ctx.session.get({ sessionID }).catch(() => undefined);
  if (!info) return;
  remember(folders, sessionID, info.location?.directory);
  if (!info.parentID) return;
  remember(parents, sessionID, info.parentID);
  await describe(ctx, info.parentID, depth + 1);
  send({ type: "session.created", data: { sessionID, parentID: info.parentID } });
}

async function follow2(ctx, { type, data, location }) {
  const sessionID = data.sessionID ?? data.form?.sessionID;
  await describe(ctx, sessionID);
  remember(drivers, sessionID, {
    interrupt: () => ctx.session.interrupt({ sessionID }),
    prompt: (text) => ctx.session.prompt({ sessionID, text }).then(() => true),
  });
  if (type === "permission.asked") {
    const give = ({ body }) => ctx.permission.reply({ sessionID, requestID: data.id, ...body }).then(() => true);
    asks.set(data.id, { give, sessionID, refuse: () => give({ body: { decision: "reject" } }) });
  } else if (data.requestID) asks.delete(data.requestID);
  else if (type.startsWith("session.")) noteWork(sessionID, type === "session.execution.started");
  const directory = folders.get(sessionID) ?? location?.directory;
  send({ type, data, directory, call: calls.get(`${sessionID} ${data.source?.id}`) });
}

let queue = Promise.resolve();

// Version 2 sets a plugin up once for each folder, and tells each of all that happens.
async function listen(ctx, signal) {
  for await (const event of ctx.event.subscribe({ signal })) {
    const { id, type, data, location } = event;
    if (signal.aborted) return;
    if (!data || heard.has(id) || (location && location.directory !== ctx.location.directory)) continue;
    if (type === "session.tool.called") remember(calls, `${data.sessionID} ${data.id}`, { args: data.input });
    if (!wanted2.test(type)) continue;
    remember(heard, id, true);
    queue = queue.then(() => follow2(ctx, event)).catch(() => {});
  }
}

function setup(ctx) {
  // Version 1 calls this too, with no events. whowaits follows the shared service by itself.
  if (!ctx?.event || process.argv.includes("--service")) return;
  send({ type: "loaded" });
  const listening = new AbortController();
  listen(ctx, listening.signal).catch(() => {});
  return () => listening.abort();
}

export default { id: "whowaits", server, setup };
