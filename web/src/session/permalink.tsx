import { useContext, useEffect, useState } from "preact/hooks";
import { copy } from "../ui/copy";
import { linkMessage, messagePath } from "./link";
import { Reading } from "./reading";
import { linkId, type Shown } from "./steps";

const SAID_MS = 2500;

/** The id of a message's element, which its address names. */
export function anchorOf(message: Shown): string | undefined {
  const id = linkId(message);
  return id === undefined ? undefined : `m${id}`;
}

/** A message's own address, which a click copies. One that is only streamed so far has none. */
export function Permalink({ message }: { message: Shown }) {
  const { sessionId } = useContext(Reading);
  const [said, setSaid] = useState("");
  useEffect(() => {
    if (!said) return;
    const timer = setTimeout(() => setSaid(""), SAID_MS);
    return () => clearTimeout(timer);
  }, [said]);
  const id = linkId(message);
  if (id === undefined) return null;

  const path = messagePath(sessionId, id);
  const follow = async (event: MouseEvent) => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    linkMessage(id);
    const copied = await copy(location.origin + path);
    setSaid(copied ? "Link copied" : "Copy the link from the address bar");
  };
  return (
    <>
      <a
        class="permalink note"
        href={path}
        aria-label={`Link to message ${id}`}
        title="Copy a link to this message"
        onClick={follow}
      >
        #
      </a>
      {said && (
        <span class="copied" role="status">
          {said}
        </span>
      )}
    </>
  );
}
