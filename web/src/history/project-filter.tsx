import { api } from "../api/client";
import { live } from "../live/view";
import { shortNames } from "../search/short-names";
import { Filter } from "../ui/filter";
import { useRead } from "../ui/use-read";

const readFacets = () => api.facets("");

/** Chooses a project. If they fail to load, it offers only the one in the address. */
export function ProjectFilter() {
  // The version moves all the time while the index runs.
  const version = live.value?.index.complete && live.value.catalog_version.revision;
  const projects = useRead(readFacets, { after: [version] }).value?.projects ?? [];
  return <Filter name="Project" param="project" values={projects} label={shortNames(projects)} />;
}
