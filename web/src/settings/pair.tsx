import { useEffect, useState } from "preact/hooks";
import { api } from "../api/client";
import type { Device, Pairing, Role } from "../api/types";
import { plain } from "../text/plain";
import { Button, Choice } from "../ui/controls";
import { Section } from "../ui/section";
import { Failure } from "../ui/states";
import { useAction } from "../ui/use-action";
import { Code } from "./code";
import { ROLES } from "./names";

const OFFERED: { role: Role; may: string }[] = [
  { role: "operator", may: "Answers agents and starts sessions, so it can run commands here." },
  { role: "read_only", may: "Reads every session, and changes nothing." },
];

/** Makes a single-use code for another device, and shows it until that device has used it. */
export function Pair({ devices }: { devices: Device[] }) {
  const [role, setRole] = useState<Role>("operator");
  const [made, setMade] = useState<{ pairing: Pairing; role: Role; known: Device[] }>();
  const [paired, setPaired] = useState<Device>();
  const { busy, failed, run } = useAction();

  // A code that is shown always gives the role that is chosen.
  const choose = (chosen: Role) => {
    setRole(chosen);
    setMade(undefined);
  };
  const submit = (event: Event) => {
    event.preventDefault();
    void run("make a code", async () => {
      setPaired(undefined);
      const known = await api.devices();
      setMade({ pairing: await api.pair(role), role, known });
    });
  };
  const joined = devices.find(
    (device) => device.role === made?.role && !made.known.some(({ id }) => id === device.id),
  );
  useEffect(() => {
    if (!joined) return;
    setPaired(joined);
    setMade(undefined);
  }, [joined]);

  return (
    <Section title="Pair a phone">
      <div class="card rows">
        <form class="setting" onSubmit={submit}>
          <fieldset aria-label="What it may do">
            {OFFERED.map((offer) => (
              <Choice
                key={offer.role}
                name="role"
                checked={role === offer.role}
                onChange={() => choose(offer.role)}
              >
                <span>
                  <strong>{ROLES[offer.role]}</strong>
                  <span class="note">{offer.may}</span>
                </span>
              </Choice>
            ))}
          </fieldset>
          <Button type="submit" primary aria-disabled={busy}>
            {made ? "New code" : "Show code"}
          </Button>
        </form>
        {made && <Code pairing={made.pairing} role={made.role} />}
        {paired && (
          <p class="setting" role="status">
            Paired {plain(paired.name)}.
          </p>
        )}
      </div>
      {failed && <Failure {...failed} />}
    </Section>
  );
}
