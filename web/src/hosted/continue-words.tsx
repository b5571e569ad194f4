import type { Transcript } from "../api/types";
import { plural } from "../text/format";
import { plain } from "../text/plain";

/** Makes a sentence of the daemon's reason. */
export const sentence = (reason = "") => `${plain(reason).replace(/^./, (c) => c.toUpperCase())}.`;

/** Says what putting a transcript back would write. */
export function PutBackText({ transcript: { reason, files } }: { transcript: Transcript }) {
  return (
    <>
      {sentence(reason)} whowaits has a copy, and would add <code>{plain(files[0] ?? "")}</code>
      {files.length > 1 && ` and ${plural(files.length - 1, "other file")}`}. It replaces nothing.
    </>
  );
}
