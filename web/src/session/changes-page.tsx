import "./session.css";
import { useCallback } from "preact/hooks";
import { api } from "../api/client";
import { useViewName } from "../shell/tab";
import { titleOf } from "../text/format";
import { onDemand } from "../ui/on-demand";
import { useRead } from "../ui/use-read";
import { Heading } from "./heading";
import { Tabs } from "./tabs";
import { useMarkSeen, useRow } from "./use-row";

const ChangesView = onDemand(async () => (await import("../changes/changes")).ChangesView);

/** What a session changed, under its title. */
export function ChangesPage({ id }: { id: string }) {
  const row = useRow(id);
  const { value: session } = useRead(useCallback(() => api.session(id), [id]));
  const named = row ?? session;
  useViewName(named ? `Changes of ${titleOf(named)}` : "Changes");
  useMarkSeen(row);
  return (
    <>
      <Tabs id={id} row={row} />
      <Heading title={named ? titleOf(named) : "Changes"} row={row} />
      <ChangesView id={id} row={row} />
    </>
  );
}
