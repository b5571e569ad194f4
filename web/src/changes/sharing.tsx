import { Link, sessionPath } from "../shell/router";
import { count, titleOf } from "../text/format";
import { revealed } from "../text/plain";
import type { Changes } from "./reader";

const NAMED_FILES = 5;

type Sharer = NonNullable<Changes["shared_with"]>[number];

/** Says who else works in the folder, and warns of files that another session has edited too. */
export function Sharing({ sharers = [], mixed }: { sharers?: Sharer[]; mixed: boolean }) {
  const beside = sharers.filter((other) => other.same_folder);
  return (
    <>
      {sharers.map((other) => other.files.length > 0 && <Overlap key={other.id} other={other} />)}
      {beside.length > 0 && (
        <p class="note sharing">
          Also running in this folder: {beside.map((other, i) => [i > 0 && ", ", link(other)])}.{" "}
          {mixed ? "Their work is mixed in here." : "Git’s scopes mix their work in."}
        </p>
      )}
    </>
  );
}

function Overlap({ other }: { other: Sharer }) {
  const named = other.files.slice(0, NAMED_FILES);
  const more = other.files.length - named.length;
  return (
    <p class="caution sharing">
      <strong>Edited by two sessions.</strong> {link(other)} has also edited{" "}
      {named.map((path, i) => [i > 0 && ", ", <code key={path}>{revealed(path)}</code>])}
      {more > 0 && ` and ${count(more)} more`}.
    </p>
  );
}

const link = (other: Sharer) => <Link href={sessionPath(other.id)}>{titleOf(other)}</Link>;
