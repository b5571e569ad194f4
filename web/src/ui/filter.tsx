import { machines, machineWith, manyMachines } from "../live/fleet";
import { param, setParams } from "../shell/router";
import { plain } from "../text/plain";

export interface SelectProps {
  name: string;
  param: string;
  values: string[];
  label: (value: string) => string;
  /** Parameters to set along with it. */
  clears?: Record<string, string>;
  /** What sets them, if more than the address must change. */
  set?: typeof setParams;
}

/** Chooses the value of one parameter of the address. `none` names the choice of no value. */
export function Select(props: SelectProps & { none: string; class: string }) {
  const { set = setParams } = props;
  const chosen = param(props.param);
  // An address can name what the list lacks, and the filter must still show.
  const values = new Set([...props.values, chosen].filter(Boolean));
  return (
    <select
      class={props.class}
      aria-label={props.name}
      value={chosen}
      onChange={(event) => set({ ...props.clears, [props.param]: event.currentTarget.value })}
    >
      <option value="">{props.none}</option>
      {[...values].map((value) => (
        <option key={value} value={value}>
          {props.label(value)}
        </option>
      ))}
    </select>
  );
}

/** A select whose values are in the order of their labels. */
export function Filter(props: SelectProps) {
  const { name, values, label } = props;
  const sorted = [...values, param(props.param)].sort((a, b) => label(a).localeCompare(label(b)));
  return <Select {...props} class="button" values={sorted} none={`All ${name.toLowerCase()}s`} />;
}

export const machineLabel = (id: string) => plain(machineWith(id)?.name ?? id);

/** The ids to choose among, which are none unless there is a choice. */
export const machineChoices = () => (manyMachines.value ? machines.value.map(({ id }) => id) : []);

export function MachineFilter() {
  const values = machineChoices();
  if (values.length === 0 && !param("machine")) return null;
  return <Filter name="Machine" param="machine" values={values} label={machineLabel} />;
}

/** Tells whether a live row passes the address's filter, which takes an id or a name. */
export const onChosenMachine = (row: { machine: string; machine_id: string }) =>
  ["", row.machine_id, row.machine].includes(param("machine"));

/** A choice that is kept in the address. The usual one is left out of it. */
export function Segments(props: {
  name: string;
  param: string;
  options: { value: string; label?: string }[];
  chosen: string;
  usual: string;
  /** Parameters to set along with it. */
  clears?: Record<string, string>;
}) {
  return (
    <fieldset class="segments" aria-label={props.name}>
      {props.options.map(({ value, label = value }) => (
        <button
          key={value}
          type="button"
          aria-pressed={value === props.chosen}
          onClick={() =>
            setParams({ ...props.clears, [props.param]: value === props.usual ? "" : value })
          }
        >
          {label}
        </button>
      ))}
    </fieldset>
  );
}
