import { useLayoutEffect, useState } from "preact/hooks";

/** A value that lives outside any component. */
export class Store<T> {
  private readonly listeners = new Set<(value: T) => void>();

  constructor(public value: T) {}

  set(value: T): void {
    if (value === this.value) return;
    this.value = value;
    for (const listener of this.listeners) listener(value);
  }

  subscribe(listener: (value: T) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, setSeen] = useState(store.value);
  useLayoutEffect(() => {
    setSeen(store.value);
    return store.subscribe(setSeen);
  }, [store]);
  return store.value;
}

/** A string that lasts across visits, where the browser allows that. Local storage shares it between tabs. */
export function storedString(key: string, storage: "localStorage" | "sessionStorage" = "localStorage"): Store<string> {
  const store = new Store("");
  try {
    store.value = window[storage].getItem(key) ?? "";
    store.subscribe((value) => {
      if (value) window[storage].setItem(key, value);
      else window[storage].removeItem(key);
    });
    addEventListener("storage", (event) => {
      if (event.key === key) store.set(event.newValue ?? "");
    });
  } catch {
    // Storage is blocked, so the value lasts until the tab closes.
  }
  return store;
}
