import { useViewHref } from "../session/view";
import { Link } from "../shell/router";
import { plain, revealed } from "../text/plain";
import { LinesChanged } from "../ui/lines-changed";
import { Failure } from "../ui/states";
import { Lines, type Placed } from "./lines";
import type { ChangedFile, Reader } from "./reader";
import type { Review } from "./review";

export const STATUS_NAMES = {
  added: "new",
  modified: "",
  deleted: "deleted",
  renamed: "renamed",
  written: "written whole",
};

interface Props {
  file: ChangedFile;
  reader: Reader;
  review: Review;
  placed: Placed[];
}

/** One file: a line that opens to its diff. */
export function FileCard(props: Props) {
  const { file, reader } = props;
  const open = reader.open.value.get(file.path) ?? false;
  const tags = [
    STATUS_NAMES[file.status],
    file.binary && "binary",
    file.folded && !open && "large or generated",
    file.outside && "outside the folder",
  ];
  return (
    <section class="card file" aria-label={revealed(file.path)} data-path={file.path}>
      <header>
        <button
          type="button"
          class="toggle"
          aria-expanded={open}
          onClick={() => reader.setOpen(file.path, !open)}
        >
          <code>
            {file.old_path && <span class="quiet">{revealed(file.old_path)} → </span>}
            {revealed(file.path)}
          </code>
          {tags.map((tag) => tag && <span class="tag">{tag}</span>)}
          <LinesChanged {...file} />
        </button>
        {file.edit && <ToEdit edit={file.edit} />}
      </header>
      {open && <Body {...props} />}
    </section>
  );
}

function ToEdit({ edit }: { edit: NonNullable<ChangedFile["edit"]> }) {
  const href = `${useViewHref(edit.session_id, "conversation")}#m${edit.message_id}`;
  return (
    <Link href={href} title="Its latest edit, in the conversation">
      Go to edit
    </Link>
  );
}

function Body({ file: listed, reader, ...comments }: Props) {
  const { file, parts, error } = reader.diffOf(listed);
  if (error !== undefined) {
    return <Failure doing="load this file" error={error} retry={() => reader.retry(listed)} />;
  }
  if (!parts) return <Note text="Loading the diff…" />;
  if (!file) return <Note text="It no longer differs." />;
  if (file.binary) return <Note text="A binary file has no lines to show." />;
  const explained = file.note || file.incomplete || file.cut;
  return (
    <>
      {file.note && <Note text={plain(file.note)} />}
      {file.in_order && (
        <Note text="These are its edits one after another: the record does not allow one net diff." />
      )}
      {file.incomplete && (
        <Note text="The record lacks some lines, such as those that were deleted or written over, so the counts may be too low." />
      )}
      {parts.length > 0 && <Lines path={file.path} parts={parts} {...comments} />}
      {parts.length === 0 && !explained && <Note text="No line has changed." />}
      {file.cut && <Note text="The rest of this diff is too large to show." />}
    </>
  );
}

const Note = ({ text }: { text: string }) => <p class="note">{text}</p>;
