import { useCallback, useEffect, useState } from "preact/hooks";
import { api } from "../api/client";
import type { Client, Session, Transcript } from "../api/types";
import { isLocal } from "../live/fleet";
import { readChoices } from "../start/api";
import { LaunchState, useLaunch } from "../start/launch";
import { clientLabel } from "../text/names";
import { plain } from "../text/plain";
import { Caution } from "../ui/caution";
import { Button } from "../ui/controls";
import { Draft } from "../ui/draft";
import { Failure } from "../ui/states";
import { useAction } from "../ui/use-action";
import { useRead } from "../ui/use-read";
import { PutBackText, sentence } from "./continue-words";
import { lacksServer } from "./continuing";

interface Props {
  session: Session & { directory: string };
  /** Begin without waiting for a press. */
  atOnce: boolean;
}

/** Makes a finished session a hosted one. Its controls take over when the live view lists it. */
export function Continue(props: Props) {
  if (props.session.archived) return <p class="quiet">Unarchive it to continue it.</p>;
  if (!isLocal(props.session)) return <ContinueThere {...props} />;
  return lacksServer(props.session.client) ? (
    <ContinueIfDefined {...props} />
  ) : (
    <ContinueHere {...props} />
  );
}

/** For an agent that can be hosted only if the user has defined a server for it. */
function ContinueIfDefined(props: Props) {
  const { id, client } = props.session;
  const { value: choices } = useRead(useCallback(() => readChoices(""), []));
  if (!choices) return null;
  if (choices.hosted.agents.some(({ name }) => name === client)) return <ContinueHere {...props} />;
  return (
    <p class="quiet">
      {clientLabel(client)} continues only in a terminal: <code>whowaits resume {plain(id)}</code>
    </p>
  );
}

/** For a session of another machine, which alone can put a transcript back or trust a folder. */
function ContinueThere({ session, atOnce }: Props) {
  const agent = clientLabel(session.client);
  const machine = plain(session.machine);
  const [caution, setCaution] = useState<Client["resume_caution"]>();
  const { run, busy, failed } = useAction();
  const resume = () => {
    setCaution(undefined);
    return run("continue the session", () => api.continue(session.id));
  };
  const begin = () =>
    run("continue the session", async () => {
      const warning = await cautionOf(session);
      if (warning) setCaution(warning);
      else await api.continue(session.id);
    });
  useEffect(() => {
    if (atOnce) void begin();
  }, []);
  return (
    <section class="stack continue" aria-label="Continue">
      {caution ? (
        <Warning caution={caution} onAccept={resume} onCancel={() => setCaution(undefined)} />
      ) : (
        <div class="actions">
          <Button primary aria-disabled={busy} onClick={begin}>
            Continue session
          </Button>
          <span class="quiet" role="status">
            {busy
              ? `Starting ${agent} on ${machine}. This can take a minute.`
              : `Runs ${agent} again on ${machine}, in this session’s folder.`}
          </span>
        </div>
      )}
      {failed && <Failure {...failed} />}
    </section>
  );
}

const cautionOf = async (session: Session) =>
  (await api.clients()).find(({ name }) => name === session.client)?.resume_caution;

function Warning(props: {
  caution: NonNullable<Client["resume_caution"]>;
  onAccept: () => void;
  onCancel: () => void;
}) {
  const { caution, ...handlers } = props;
  return (
    <Caution title={caution.title} accept="Continue anyway" {...handlers}>
      {caution.text}
    </Caution>
  );
}

function ContinueHere({ session, atOnce }: Props) {
  const agent = clientLabel(session.client);
  const [transcript, setTranscript] = useState<Transcript>();
  const [question, setQuestion] = useState<Transcript["state"] | "caution">();
  const [caution, setCaution] = useState<Client["resume_caution"]>();
  // The transcript could not be looked at. A press tries again, and shows why.
  const [unread, setUnread] = useState(false);
  const check = useAction();
  const launch = useLaunch("continue the session", () => api.continue(session.id));

  const dismiss = () => setQuestion(undefined);
  const resume = () => {
    dismiss();
    launch.begin(session.directory);
  };
  const proceed = (first: typeof caution) => (first ? setQuestion("caution") : resume());
  const decide = async () => {
    const [now, warning] = await Promise.all([api.transcript(session.id), cautionOf(session)]);
    setCaution(warning);
    setTranscript(now);
    if (now.state === "present") proceed(warning);
    else if (now.state !== "lost") setQuestion(now.state);
  };
  const begin = () => check.run("continue the session", decide);
  const putBack = () =>
    check.run("put the transcript back", async () => {
      dismiss();
      await api.putBack(session.id);
      await decide();
    });
  useEffect(() => {
    if (atOnce) void begin();
  }, []);
  useEffect(() => {
    api.transcript(session.id).then(setTranscript, () => setUnread(true));
  }, [session.id, session.source_missing]);

  const lost = transcript?.state === "lost";
  const offered = transcript ? !lost : unread || !session.source_missing;
  const draft = Draft.of(session.id).value;
  return (
    <section class="stack continue" aria-label="Continue">
      {question === "restorable" && transcript && (
        <Caution
          title="Put the transcript back?"
          accept="Put back and continue"
          onAccept={putBack}
          onCancel={dismiss}
        >
          <PutBackText transcript={transcript} />
        </Caution>
      )}
      {question === "partial" && (
        <Caution
          title="Part of the conversation is missing"
          accept="Continue with a part"
          onAccept={() => proceed(caution)}
          onCancel={dismiss}
        >
          {sentence(transcript?.reason)}
        </Caution>
      )}
      {question === "caution" && caution && (
        <Warning caution={caution} onAccept={resume} onCancel={dismiss} />
      )}
      {lost && <p class="quiet">It cannot be continued: {plain(transcript.reason ?? "")}.</p>}
      {offered && !question && launch.untrusted === undefined && (
        <div class="actions">
          <Button primary aria-disabled={launch.busy || check.busy} onClick={begin}>
            Continue session
          </Button>
          <span class="quiet">Runs {agent} again in this session’s folder.</span>
        </div>
      )}
      {check.failed && <Failure {...check.failed} />}
      <LaunchState launch={launch} agent={agent} accept="Trust and continue" />
      {draft && (
        <p class="verbatim quiet">
          <span class="tag">not sent</span> {draft}
        </p>
      )}
    </section>
  );
}
