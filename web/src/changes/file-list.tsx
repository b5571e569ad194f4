import { revealed } from "../text/plain";
import { LinesChanged } from "../ui/lines-changed";
import { STATUS_NAMES } from "./file";
import type { ChangedFile } from "./reader";

/** The files at a glance. Each leads to its diff. */
export function FileList(props: {
  files: ChangedFile[];
  chosen: string;
  choose: (file: ChangedFile) => void;
}) {
  return (
    <ul class="card file-list" aria-label="Files">
      {props.files.map((file) => {
        const path = revealed(file.path);
        const slash = path.lastIndexOf("/");
        const tag = file.binary ? "binary" : STATUS_NAMES[file.status];
        return (
          <li key={file.path}>
            <button
              type="button"
              title={path}
              aria-current={file.path === props.chosen || undefined}
              onClick={() => props.choose(file)}
            >
              <span class="clip">
                {path.slice(slash + 1)}{" "}
                <span class="quiet">{path.slice(0, Math.max(slash, 0))}</span>
              </span>
              {tag && <span class="tag">{tag}</span>}
              <LinesChanged {...file} />
            </button>
          </li>
        );
      })}
    </ul>
  );
}
