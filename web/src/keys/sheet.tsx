import { useCanAct } from "../ui/can-act";

type Keys = [name: string, ...keys: string[]][];

const MOVE: Keys = [
  ["Next session", "j", "↓"],
  ["Previous session", "k", "↑"],
  ["Conversation", "c"],
  ["Changes", "v"],
  ["Screen", "s"],
];

const ANYWHERE: Keys = [
  ["Find a session or a command", navigator.platform.startsWith("Mac") ? "⌘ K" : "Ctrl K"],
  ["Search all conversations", "/"],
  ["Leave a field or a dialog", "Esc"],
  ["Show all keys", "?"],
];

const ANSWER: Keys = [
  ["Allow, or first show the rest", "a"],
  ["Deny, with a reason if you like", "d"],
  ["Pick an option", "1–9"],
  ["Send the reason or the picks", "Enter"],
  ["Go to terminal", "t"],
];

const ACT: Keys = [
  ["Reply", "r"],
  ["Stop the turn", "x"],
  ["Mark seen", "e"],
  ["Mark all finished as seen", "Shift E"],
  ["Snooze", "z"],
];

/** Lists every key, whether or not the page has a use for it at this moment. */
export function Sheet() {
  const canAct = useCanAct();
  return (
    <>
      <div class="key-groups">
        <Group title="Move" keys={MOVE} />
        {canAct && <Group title="Answer" keys={ANSWER} />}
        <Group title="Anywhere" keys={ANYWHERE} />
        {canAct && <Group title="Act" keys={ACT} />}
      </div>
      {canAct && (
        <p class="note">
          After an answer, a reply or a stop, the next session that waits is chosen. A key that is
          held, doubled or pressed as an ask appears does nothing to it.
        </p>
      )}
    </>
  );
}

function Group({ title, keys }: { title: string; keys: Keys }) {
  return (
    <section>
      <h3>{title}</h3>
      <dl>
        {keys.map(([name, ...ways]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>
              {ways.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
