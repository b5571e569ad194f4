import "./changes.css";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { explain, refusedWith } from "../api/error";
import type { Live } from "../api/types";
import { scroller } from "../session/scroller";
import { useDevice } from "../shell/device";
import { param, setParams } from "../shell/router";
import { count, plural } from "../text/format";
import { plain } from "../text/plain";
import { useCanAct } from "../ui/can-act";
import { Button } from "../ui/controls";
import { Segments } from "../ui/filter";
import { LinesChanged } from "../ui/lines-changed";
import { Section } from "../ui/section";
import { Empty, Failure, Loading } from "../ui/states";
import { useRefresh } from "../ui/use-read";
import { type Comment, findLine } from "./comment";
import { CommentBox } from "./comment-box";
import { FileCard } from "./file";
import { FileList } from "./file-list";
import type { Placed } from "./lines";
import { type ChangedFile, type Changes, Reader, type Scope } from "./reader";
import { Review } from "./review";
import { SendBar } from "./send-bar";
import { Sharing } from "./sharing";

const REREAD_MS = 10_000;

const NO_SHELL = "What shell commands changed is in no record: only git’s scopes show that.";

const SCOPES: { value: Scope; label: string; git?: boolean; none: string }[] = [
  { value: "turn", label: "Last turn", none: "The last turn edited no file" },
  { value: "session", label: "Session", none: "This session has edited no file" },
  { value: "uncommitted", label: "Uncommitted", git: true, none: "Nothing is uncommitted" },
  { value: "branch", label: "Branch", git: true, none: "The branch does not differ from its base" },
];
const USUAL = SCOPES[1] as (typeof SCOPES)[number];

/** The statuses with which the daemon says that there is nothing to read, such as no folder. */
const NOTHING_TO_READ = [403, 404, 409];

const scrolled = () => scroller()?.scrollTop ?? 0;

const isAbout = (comment: Comment, file: ChangedFile) =>
  [file.path, file.old_path].includes(comment.path);

/** What a session changed, in the scope that the address names, with the reader's comments. */
export function ChangesView({ id, row }: { id: string; row: Live | undefined }) {
  const canAct = useCanAct();
  const known = useDevice() !== undefined;
  const scope = SCOPES.find(({ value }) => value === param("scope")) ?? USUAL;
  const review = Review.of(id);
  const reader = useMemo(() => {
    const wanted = (file: ChangedFile) =>
      file.path === param("file") || review.written.some((comment) => isAbout(comment, file));
    return new Reader(id, scope.value, wanted, () => scrolled() < 1 && !review.editing.peek());
  }, [id, scope]);
  // Git is too costly to ask after every message.
  const after = [row?.status, scope.git || row?.stored];
  useRefresh(reader.refresh, { after, everyMs: REREAD_MS });

  const changes = reader.shown.value;
  const error = reader.error.value;
  const placed = review.all.value.map((comment) => place(comment, reader));
  const astray = placed.filter(({ line }) => !line);
  const absent = !changes && NOTHING_TO_READ.some((status) => refusedWith(error, status));
  return (
    <div class="stack changes">
      <div class="wrap scopes">
        {known && (
          <Segments
            name="Scope"
            param="scope"
            options={SCOPES.filter(({ git }) => canAct || !git)}
            chosen={scope.value}
            usual={USUAL.value}
            clears={{ file: "" }}
          />
        )}
        {changes && <Totals changes={changes} />}
        {Boolean(changes?.files.length) && <p class="note how">Press a line’s number to comment</p>}
      </div>
      {absent && <Empty title="These changes cannot be shown">{explain(error)}</Empty>}
      {error !== undefined && !absent && !changes && (
        <Failure doing="load the changes" error={error} retry={reader.refresh} />
      )}
      {!changes && error === undefined && <Loading what="the changes" />}
      {changes?.note && <p class="note">{plain(changes.note)}</p>}
      <Sharing sharers={changes?.shared_with} mixed={Boolean(scope.git)} />
      {changes?.files.length === 0 && <Empty title={scope.none}>{!scope.git && NO_SHELL}</Empty>}
      {changes && changes.files.length > 0 && (
        <Files
          key={scope.value}
          changes={changes}
          reader={reader}
          review={review}
          placed={placed}
        />
      )}
      {astray.length > 0 && (changes || error !== undefined) && (
        <Section title="Comments on lines that are not shown" class="astray">
          {astray.map(({ comment }) => (
            <CommentBox key={comment.id} comment={comment} review={review} quoted />
          ))}
        </Section>
      )}
      <div class="stack afloat">
        {reader.newer.value && (
          <Button primary class="newer" onClick={() => reader.show()}>
            Show newer changes
          </Button>
        )}
        {error !== undefined && changes && (
          <Failure doing="follow the changes" error={error} retry={reader.refresh} />
        )}
        <SendBar
          sessionId={id}
          row={row}
          review={review}
          comments={placed.map(({ comment }) => comment).filter(({ text }) => text.trim())}
        />
      </div>
    </div>
  );
}

/** Looks for a comment's line in the open files, and gives the comment the place that it has there. */
function place(comment: Comment, reader: Reader): Placed {
  const file = reader.shown.value?.files.find((file) => isAbout(comment, file));
  if (!file || !reader.open.value.get(file.path)) return { comment };
  const line = findLine(comment, reader.diffOf(file).parts?.flatMap((part) => part.lines) ?? []);
  if (!line) return { comment };
  return { comment: { ...comment, path: file.path, number: line.number ?? comment.number }, line };
}

function Totals({ changes }: { changes: Changes }) {
  const files = changes.files.length + (changes.more ?? 0);
  return (
    <p class="note totals">
      {files > 0 && plural(files, "file")} <LinesChanged {...changes} />{" "}
      {changes.branch && (
        <>
          on <code>{plain(changes.branch)}</code>{" "}
        </>
      )}
      {changes.base && (
        <>
          against <code>{plain(changes.base)}</code>
        </>
      )}
    </p>
  );
}

function Files(props: { changes: Changes; reader: Reader; review: Review; placed: Placed[] }) {
  const { changes, reader, review, placed } = props;
  const chosen = param("file");
  const cards = useRef<HTMLDivElement>(null);
  const reveal = (path: string) => {
    const card = cards.current?.querySelector(`[data-path="${CSS.escape(path)}"]`);
    card?.scrollIntoView();
    card?.querySelector("button")?.focus({ preventScroll: true });
  };
  useLayoutEffect(() => reveal(chosen), []);
  const choose = async (file: ChangedFile) => {
    setParams({ file: file.path });
    reader.setOpen(file.path, true);
    reveal(file.path);
    // One of the last files can reach the top only once its lines have made the view longer.
    const at = scrolled();
    await reader.whenRead(file);
    requestAnimationFrame(
      () => scrolled() === at && param("file") === file.path && reveal(file.path),
    );
  };
  return (
    <div class="files">
      <FileList files={changes.files} chosen={chosen} choose={choose} />
      <div ref={cards} class="stack">
        {changes.files.map((file) => (
          <FileCard key={file.path} file={file} reader={reader} review={review} placed={placed} />
        ))}
        {changes.more && <p class="note">{count(changes.more)} more files are not listed.</p>}
      </div>
    </div>
  );
}
