import { plainly } from "../create/fields";
import { Icon } from "./Icon";

export function Problem({ message }: { message: string | undefined }) {
  if (!message) return null;
  return (
    <p class="problem" role="alert">
      <Icon name="warning" />
      <span class="plain">{plainly(message)}</span>
    </p>
  );
}
