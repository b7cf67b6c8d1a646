import { useEffect, useReducer } from "preact/hooks";

let skew = 0;

/** Makes countdowns follow the server's clock, as this device's may be wrong. */
export function setServerTime(now: string): void {
  skew = Date.parse(now) - Date.now();
}

/** The server's time, renewed at this interval. */
export function useNow(everyMs: number): number {
  const [, tick] = useReducer<number, undefined>((ticks) => ticks + 1, 0);
  useEffect(() => {
    const timer = setInterval(() => tick(undefined), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return serverNow();
}

export function serverNow(): number {
  return Date.now() + skew;
}
