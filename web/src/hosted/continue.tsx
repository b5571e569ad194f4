import { useEffect, useState } from "preact/hooks";
import { api } from "../api/client";
import type { Client, Session, Transcript } from "../api/types";
import { LaunchState, useLaunch } from "../start/launch";
import { clientLabel } from "../text/names";
import { plain } from "../text/plain";
import { Caution } from "../ui/caution";
import { Button } from "../ui/controls";
import { Draft } from "../ui/draft";
import { Failure } from "../ui/states";
import { useAction } from "../ui/use-action";
import { PutBackText, sentence } from "./continue-words";

interface Props {
  session: Session & { directory: string };
  /** Begin without waiting for a press. */
  atOnce: boolean;
}

/** Makes a finished session a hosted one. Its controls take over when the live view lists it. */
export function Continue({ session, atOnce }: Props) {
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
    const [now, clients] = await Promise.all([api.transcript(session.id), api.clients()]);
    const warning = clients.find(({ name }) => name === session.client)?.resume_caution;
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
        <Caution
          title={caution.title}
          accept="Continue anyway"
          onAccept={resume}
          onCancel={dismiss}
        >
          {caution.text}
        </Caution>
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
