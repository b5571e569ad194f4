import { revealed } from "../text/plain";
import type { CautionProps } from "../ui/caution";
import { Caution } from "../ui/caution";

type Props = Omit<CautionProps, "title" | "children"> & { folder: string };

/** Explains what trusting a folder allows, and asks for it. */
export function TrustOffer({ folder, ...rest }: Props) {
  return (
    <Caution title="Trust this folder?" {...rest}>
      An agent started in <code>{revealed(folder)}</code> runs as you, and loads the folder’s own
      settings, hooks and MCP servers, which can run commands without asking. Any signed-in device
      that is not read-only can then start agents there. You can take this back under New session.
    </Caution>
  );
}
