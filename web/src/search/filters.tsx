import { useCallback } from "preact/hooks";
import { api } from "../api/client";
import { param, setParams } from "../shell/router";
import { clientLabel } from "../text/names";
import { plain } from "../text/plain";
import { TextButton } from "../ui/controls";
import type { SelectProps } from "../ui/filter";
import { machineChoices, machineLabel, Select } from "../ui/filter";
import { Failure } from "../ui/states";
import { useRead } from "../ui/use-read";
import { FILTERS } from "./api";
import { shortNames } from "./short-names";

const KINDS = new Map([
  ["prompt,reply", "Prompts and replies"],
  ["prompt", "Prompts"],
  ["reply", "Replies"],
  ["title", "Titles"],
  ["tool_input", "Tool input"],
  ["tool_output", "Tool output"],
]);

const kindLabel = (kind: string) => KINDS.get(kind) ?? kind;

const listClients = async () => (await api.sessions({ limit: 1 })).clients.map((c) => c.client);

export const isFiltered = () => FILTERS.some((name) => param(name));

export const clearFilters = () => setParams(Object.fromEntries(FILTERS.map((name) => [name, ""])));

export function Filters() {
  const chosen = param("project");
  const clients = useRead(listClients);
  const facets = useRead(useCallback(() => api.facets(chosen), [chosen]));
  const { projects = [], branches = [] } = facets.latest ?? {};
  const failed = [facets, clients].find(({ error }) => error !== undefined);
  return (
    <>
      <fieldset class="wrap search-filters" aria-label="Filters">
        <SearchFilter
          param="client"
          name="Agent"
          values={clients.value ?? []}
          label={clientLabel}
        />
        {(machineChoices().length > 0 || param("machine")) && (
          <SearchFilter
            param="machine"
            name="Machine"
            values={machineChoices()}
            label={machineLabel}
          />
        )}
        <SearchFilter
          param="project"
          name="Project"
          values={projects}
          label={shortNames(projects)}
          clears={{ branch: "" }}
        />
        <SearchFilter param="branch" name="Branch" values={branches} label={plain} />
        <SearchFilter param="kind" name="Text" values={[...KINDS.keys()]} label={kindLabel} />
        <Day name="from" label="From" max={param("to")} />
        <Day name="to" label="To" min={param("from")} />
        {isFiltered() && <TextButton onClick={clearFilters}>Clear filters</TextButton>}
      </fieldset>
      {failed && <Failure doing="list the filters" error={failed.error} retry={failed.refresh} />}
    </>
  );
}

function SearchFilter(props: SelectProps) {
  const none = `Any ${props.name.toLowerCase()}`;
  return <Select {...props} class={param(props.param) ? "button set" : "button"} none={none} />;
}

function Day(props: { name: string; label: string; min?: string; max?: string }) {
  const { name, label, min, max } = props;
  return (
    <label>
      {label}
      <input
        type="date"
        class={param(name) ? "button set" : "button"}
        min={min}
        max={max || "9999-12-31"}
        value={param(name)}
        onChange={(event) => setParams({ [name]: event.currentTarget.value })}
      />
    </label>
  );
}
