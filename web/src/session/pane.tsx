import { ChangesPage } from "./changes-page";
import { SessionPage } from "./page";
import { ScreenPage } from "./screen-page";

export type View = "conversation" | "changes" | "screen";

interface Props {
  id: string;
  view: View;
  /** The address of another view of this session. */
  hrefOf: (view: View) => string;
  /** Whether the session was chosen for the user. Showing it then does not mark it seen. */
  automatic?: boolean;
}

/** One session, as a column that fills its parent's height. */
export function SessionPane({ id, view }: Props) {
  const Page = { conversation: SessionPage, changes: ChangesPage, screen: ScreenPage }[view];
  return <Page key={id} id={id} />;
}
