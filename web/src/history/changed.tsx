import "./changed.css";
import type { Session } from "../api/types";
import { messagePath } from "../session/link";
import { Link } from "../shell/router";
import { plain } from "../text/plain";

/** Names the file that a listed session edited, and leads to the edit. */
export function EditLink({ session }: { session: Session }) {
  const { edit } = session;
  if (!edit) return null;
  const top = `${session.worktree ?? session.directory}/`;
  const path = edit.path.startsWith(top) ? edit.path.slice(top.length) : edit.path;
  return (
    <Link
      class="edit-link"
      href={messagePath(edit.session_id, edit.message_id)}
      title={plain(edit.path)}
    >
      {edit.session_id === session.id ? "Edited" : "A subagent edited"} <code>{plain(path)}</code>
    </Link>
  );
}
