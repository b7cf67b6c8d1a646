import { token, tokenRefused } from "../api/client";
import logo from "../icon.svg";
import { submitted } from "../lib/forms";
import { useStore } from "../lib/store";
import { Field } from "../ui/Field";
import { Problem } from "../ui/Problem";
import { tokenIn } from "./route";

export function SignIn() {
  const refused = useStore(tokenRefused);
  const onSubmit = submitted((field) => {
    tokenRefused.set(false);
    token.set(tokenIn(field("token")) ?? field("token"));
  });
  return (
    <main class="centered">
      <form class="card stack sign-in" onSubmit={onSubmit}>
        <h1 class="brand">
          <img src={logo} alt="" /> vigil
        </h1>
        <p class="muted">
          Paste the token, or the link that <code>vigil serve</code> printed. The token is <code>VIGIL_TOKEN</code> if you set
          that, and otherwise the file <code>serve/token</code> in vigil's state directory.
        </p>
        <Field label="Token">
          <input name="token" type="password" autocomplete="current-password" required autofocus />
        </Field>
        <Problem message={refused ? "The server did not accept that token." : undefined} />
        <button type="submit" class="button primary">
          Open the dashboard
        </button>
      </form>
    </main>
  );
}
