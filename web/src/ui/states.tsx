import type { ComponentChildren } from "preact";
import { explain } from "../api/error";
import { Button } from "./controls";

export function Loading({ what }: { what: string }) {
  return (
    <p class="state loading" role="status">
      Loading {what}…
    </p>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="state card">
      <h2>{title}</h2>
      {children && <p>{children}</p>}
    </div>
  );
}

/** Reports a failed request beside whatever is still shown. */
export function Failure(props: { doing: string; error: unknown; retry?: () => void }) {
  return (
    <div class="failure" role="alert">
      <p>
        <strong>Could not {props.doing}.</strong> {explain(props.error)}
      </p>
      {props.retry && <Button onClick={props.retry}>Retry</Button>}
    </div>
  );
}
