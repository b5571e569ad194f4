import { signal } from "@preact/signals";
import type { Entry, Gaps, TimelinePage } from "../api/types";
import { singleFlight } from "../ui/single-flight";

/** Pages read at a time. A busy week has more entries than anyone asked to download. */
const PAGES_AT_ONCE = 4;

export interface Loaded {
  /** Newest first, with no gap. */
  entries: Entry[];
  next: string | null;
}

/** The timeline's entries within one period, kept up to date from the newest end. */
export class TimelineRecord {
  readonly loaded = signal<Loaded | undefined>(undefined);
  readonly unwatched = signal<Gaps>({ gaps: [], spans: [] });
  readonly error = signal<unknown>(undefined);
  private wantsOlder = false;

  constructor(
    private readonly readPage: (before?: string) => Promise<TimelinePage>,
    private readonly readGaps: () => Promise<Gaps>,
  ) {}

  readonly refresh = singleFlight(async () => {
    try {
      this.unwatched.value = await this.readGaps();
      await this.readNewer();
      if (this.wantsOlder) await this.readOlder();
      this.error.value = undefined;
    } catch (error) {
      this.error.value = error;
    }
  });

  loadOlder(): void {
    this.wantsOlder = true;
    this.refresh();
  }

  private async readNewer(): Promise<void> {
    const old = this.loaded.peek();
    const entries: Entry[] = [];
    let next: string | null = null;
    for (let pages = 0; pages < PAGES_AT_ONCE; pages++) {
      const page = await this.readPage(next ?? undefined);
      entries.push(...page.entries);
      next = page.next;
      if (next === null) break;
      const overlap = old?.entries.findIndex((entry) => entry.id === entries.at(-1)?.id) ?? -1;
      if (old && overlap >= 0) {
        this.loaded.value = {
          entries: entries.concat(old.entries.slice(overlap + 1)),
          next: old.next,
        };
        return;
      }
    }
    this.loaded.value = { entries, next };
  }

  private async readOlder(): Promise<void> {
    for (let pages = 0; pages < PAGES_AT_ONCE; pages++) {
      const old = this.loaded.peek();
      if (!old?.next) break;
      const page = await this.readPage(old.next);
      this.loaded.value = { entries: old.entries.concat(page.entries), next: page.next };
    }
    this.wantsOlder = false;
  }
}
