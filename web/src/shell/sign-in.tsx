import "./sign-in.css";
import { useState } from "preact/hooks";
import { attempt, signIn } from "../api/sign-in";
import { Button, Field } from "../ui/controls";
import { Brand } from "./brand";
import { isInstalled } from "./device-name";
import { revoked } from "./signed-out";

export function SignIn() {
  const [typed, setTyped] = useState("");
  const { busy, problem } = attempt.value;
  const submit = (event: Event) => {
    event.preventDefault();
    // People paste the whole link as often as the code.
    void signIn(typed.replace(/^.*#pair=/, "").trim());
  };
  return (
    <main class="sign-in">
      <Brand />
      <form class="card" onSubmit={submit}>
        <h1>{busy ? "Signing in…" : "Sign in"}</h1>
        {revoked.value && !busy && (
          <p class="stack caution" role="status">
            <strong>This device was signed out.</strong>
            It was revoked, or the daemon no longer knows it.
          </p>
        )}
        {isInstalled() ? (
          <p>
            The installed app may not share your browser's sign-in, so it needs a code of its own.
          </p>
        ) : (
          <>
            <p>On the machine where your agents run, this command opens the dashboard signed in:</p>
            <pre>whowaits open</pre>
          </>
        )}
        <div class="field-row">
          <Field
            label={`${isInstalled() ? "Enter" : "Or enter"} a sign-in code`}
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
            required
            aria-describedby="code-hint"
            autocorrect="off"
            autocomplete="one-time-code"
            autocapitalize="none"
            spellcheck={false}
          />
          <Button type="submit" primary disabled={busy}>
            Sign in
          </Button>
        </div>
        <p id="code-hint" class="quiet">
          Get one with <code>whowaits pair</code>, or in Settings on an admin device.
        </p>
        {problem && (
          <p class="problem" role="alert">
            {problem}
          </p>
        )}
      </form>
    </main>
  );
}
