import { useCallback } from "preact/hooks";
import { api } from "../api/client";
import { live } from "../live/view";
import { shortNames } from "../search/short-names";
import { Filter } from "../ui/filter";
import { useRead } from "../ui/use-read";

/** Chooses a project. If they fail to load, it offers only the one in the address. */
export function ProjectFilter() {
  const indexed = live.value?.index.complete; // the index brings more projects
  const projects = useRead(useCallback(() => api.facets(""), [indexed])).latest?.projects ?? [];
  return <Filter name="Project" param="project" values={projects} label={shortNames(projects)} />;
}
