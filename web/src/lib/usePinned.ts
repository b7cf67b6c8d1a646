import { useState } from "preact/hooks";

/** Holds a value as it was first shown, so that nothing changes under a reader, and gives the way to the newest. */
export function usePinned<T>(newest: T): [shown: T, catchUp: (() => void) | undefined] {
  const [shown, setShown] = useState(newest);
  return [shown, shown === newest ? undefined : () => setShown(newest)];
}
