import { storedString } from "../lib/store";

// Empty follows the system.
const theme = storedString("vigil.theme");

function apply(): void {
  document.documentElement.dataset.theme = theme.value;
}

apply();
theme.subscribe(apply);

/** Switching back to the system's theme follows the system again. */
export function toggleTheme(): void {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (theme.value || system) === "dark" ? "light" : "dark";
  theme.set(next === system ? "" : next);
}
