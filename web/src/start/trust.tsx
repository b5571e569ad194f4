import { useDevice } from "../shell/device";
import { plain, revealed } from "../text/plain";
import type { CautionProps } from "../ui/caution";
import { Caution } from "../ui/caution";
import { Button } from "../ui/controls";

type Props = Omit<CautionProps, "title" | "children"> & { folder: string; elsewhere?: string };

/** Explains what trusting a folder allows, and asks for it, or says who can give it. */
export function TrustOffer({ folder, elsewhere, ...rest }: Props) {
  if (useDevice()?.role !== "admin" || elsewhere) {
    return (
      <div class="failure" role="alert">
        <p>
          <strong>This folder is not trusted.</strong> An admin can trust{" "}
          <code>{revealed(folder)}</code> under New session
          {elsewhere && `, in the dashboard of ${plain(elsewhere)}`}.
        </p>
        <Button onClick={rest.onCancel}>Back</Button>
      </div>
    );
  }
  return (
    <Caution title="Trust this folder?" {...rest}>
      An agent started in <code>{revealed(folder)}</code> runs as you, and loads the folder’s own
      settings, hooks and MCP servers, which can run commands without asking. Any signed-in device
      that is not read-only can then start agents there. You can take this back under New session.
    </Caution>
  );
}
