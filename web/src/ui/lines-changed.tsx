import { count } from "../text/format";

export function LinesChanged({ added, removed }: { added: number; removed: number }) {
  return (
    <span class="lines-changed">
      {added > 0 && <ins>+{count(added)}</ins>} {removed > 0 && <del>−{count(removed)}</del>}
    </span>
  );
}
