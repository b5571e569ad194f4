import { type Signal, signal } from "@preact/signals";
import { agent, get } from "../api/client";
import type { Schemas } from "../api/types";
import { type Part, partsOf } from "../session/diff";
import { singleFlight } from "../ui/single-flight";

export type Changes = Schemas["Changes"];
export type ChangedFile = Schemas["ChangedFile"];
export type Scope = Changes["scope"];

/** How many files start open. Each of them costs a request. */
const FIRST_FILES = 10;

/** A file with its lines, or why they could not be read. It is empty while they are on their way. */
export interface FileDiff {
  file?: ChangedFile;
  parts?: Part[];
  error?: unknown;
}

/** Reads one scope of a session's changes: the list, and the lines of the files that are open. */
export class Reader {
  readonly shown = signal<Changes | undefined>(undefined);
  /** Later changes, held back because showing them would move what is being read. */
  readonly newer = signal<Changes | undefined>(undefined);
  readonly error = signal<unknown>(undefined);
  /** Whether each file that was ever listed is open, by path. */
  readonly open = signal(new Map<string, boolean>());
  /** By the file's entry in the list, so that a file is read again only when that changes. */
  private readonly diffs = new Map<string, { state: Signal<FileDiff>; read: Promise<void> }>();

  constructor(
    private readonly id: string,
    private readonly scope: Scope,
    private readonly wanted: (file: ChangedFile) => boolean,
    private readonly mayMove: () => boolean,
  ) {}

  readonly refresh = singleFlight(async () => {
    try {
      const changes = keepOrder(await this.read(), this.shown.peek());
      this.openFirst(changes.files);
      this.forgetAllBut([...changes.files, ...(this.shown.peek()?.files ?? [])]);
      // The page gets its whole height at once.
      const open = changes.files.filter((file) => this.open.peek().get(file.path));
      await Promise.all(open.map((file) => this.whenRead(file)));
      this.offer(changes);
      this.error.value = undefined;
    } catch (error) {
      this.error.value = error;
    }
  });

  readonly show = (changes = this.newer.peek()): void => {
    this.shown.value = changes;
    this.newer.value = undefined;
  };

  setOpen(path: string, open: boolean): void {
    this.open.value = new Map(this.open.peek()).set(path, open);
  }

  /** Gives a file's lines, and asks for them if nobody has. */
  diffOf(file: ChangedFile): FileDiff {
    return this.entry(file).state.value;
  }

  whenRead(file: ChangedFile): Promise<void> {
    return this.entry(file).read;
  }

  retry(file: ChangedFile): void {
    void this.readDiff(file, this.entry(file).state);
  }

  private read(path?: string): Promise<Changes> {
    return get(`${agent(this.id)}/changes`, { scope: this.scope, path });
  }

  private offer(changes: Changes): void {
    const shown = this.shown.peek();
    if (same(shown, changes)) this.newer.value = undefined;
    else if (!shown?.files.length || this.mayMove()) this.show(changes);
    else this.newer.value = same(shown.files, changes.files) ? undefined : changes;
  }

  private openFirst(files: ChangedFile[]): void {
    const open = new Map(this.open.peek());
    const first = files.filter((file) => !file.folded).slice(0, FIRST_FILES);
    for (const file of files) {
      if (!open.has(file.path)) open.set(file.path, first.includes(file) || this.wanted(file));
    }
    if (open.size > this.open.peek().size) this.open.value = open;
  }

  private entry(file: ChangedFile) {
    const key = JSON.stringify(file);
    let entry = this.diffs.get(key);
    if (!entry) {
      const state = signal<FileDiff>(file.binary ? { file, parts: [] } : {});
      entry = { state, read: file.binary ? Promise.resolve() : this.readDiff(file, state) };
      this.diffs.set(key, entry);
    }
    return entry;
  }

  private async readDiff({ path }: ChangedFile, state: Signal<FileDiff>): Promise<void> {
    state.value = await this.read(path).then(
      ({ files: [file] }) => ({ file, parts: partsOf(file?.hunks) }),
      (error) => ({ error }),
    );
  }

  private forgetAllBut(files: ChangedFile[]): void {
    const kept = new Set(files.map((file) => JSON.stringify(file)));
    for (const key of this.diffs.keys()) if (!kept.has(key)) this.diffs.delete(key);
  }
}

const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

/** Leaves the files that are shown in their places, and puts new ones after them. */
function keepOrder(changes: Changes, shown: Changes | undefined): Changes {
  const places = new Map(shown?.files.map((file, i) => [file.path, i]));
  const place = (file: ChangedFile) => places.get(file.path) ?? places.size;
  return { ...changes, files: changes.files.toSorted((a, b) => place(a) - place(b)) };
}
