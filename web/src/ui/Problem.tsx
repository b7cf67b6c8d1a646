import { plainly } from "../create/fields";
import { capitalize } from "../lib/format";
import { Icon } from "./Icon";

export function Problem({ message }: { message: string | undefined }) {
  if (!message) return null;
  return (
    <p class="problem" role="alert">
      <Icon name="warning" />
      <span class="plain">{plainly(message).replace(/^(?!vigil|git|gh)[a-z]+ /, capitalize)}</span>
    </p>
  );
}
