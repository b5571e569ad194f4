import "./settings.css";
import { useCallback, useState } from "preact/hooks";
import { api } from "../api/client";
import type { Live, Schemas } from "../api/types";
import { plain } from "../text/plain";
import { Failure } from "../ui/states";
import { useAction } from "../ui/use-action";
import { POLL, useRead } from "../ui/use-read";

type Change = Schemas["SettingsChange"];

/** Shows and changes the model and the mode of a hosted session. The agent may change them too. */
export function Settings({ row }: { row: Live }) {
  const read = useCallback(() => api.settings(row.id), [row.id]);
  const { value, error, refresh } = useRead(read, { ...POLL, after: [row.status] });
  const [wanted, setWanted] = useState<Change>({});
  const action = useAction();
  const choose = (name: keyof Change, id: string) =>
    action.run(`change the ${name}`, async () => {
      setWanted({ [name]: id });
      try {
        await api.changeSettings(row.id, { [name]: id });
        await refresh();
      } finally {
        setWanted({});
      }
    });

  if (!value) {
    return error ? <Failure doing="read the model and mode" error={error} retry={refresh} /> : null;
  }
  const select = (name: keyof Change, label: string) => {
    const setting = value[name];
    if (!setting) return null;
    const shown = wanted[name] ?? setting.current;
    const current = setting.options.find(({ id }) => id === shown);
    return (
      <label title={plain(current?.description ?? "")}>
        <span class="quiet">{label}</span>
        <select
          class="button"
          value={shown}
          aria-disabled={action.busy}
          onChange={({ currentTarget }) => {
            const id = currentTarget.value;
            currentTarget.value = shown; // a choice that is not taken must not seem to hold
            void choose(name, id);
          }}
        >
          {!current && <option value={shown}>{plain(shown) || "Unknown"}</option>}
          {setting.options.map(({ id, name }) => (
            <option key={id} value={id}>
              {plain(name)}
            </option>
          ))}
        </select>
      </label>
    );
  };
  return (
    <>
      {(value.model || value.mode) && (
        <div class="session-settings">
          {select("model", "Model")}
          {select("mode", "Mode")}
        </div>
      )}
      {action.failed && <Failure {...action.failed} />}
    </>
  );
}
