import { linkMessage } from "./link";
import { linkId, type Shown } from "./steps";

/** The id of a message's element, which its address names. */
export function anchorOf(message: Shown): string | undefined {
  const id = linkId(message);
  return id === undefined ? undefined : `m${id}`;
}

/** A message's own address. One that is only streamed so far has none. */
export function Permalink({ message }: { message: Shown }) {
  const id = linkId(message);
  if (id === undefined) return null;
  const follow = (event: MouseEvent) => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    linkMessage(id);
  };
  const name = `Link to message ${id}`;
  return (
    <a class="permalink note" href={`#m${id}`} aria-label={name} title={name} onClick={follow}>
      #
    </a>
  );
}
