import type { Role } from "../api/generated";

/** In the order that a run meets them. */
export const roles = Object.keys({ manager: 0, executor: 0, auditor: 0, reporter: 0 } satisfies Record<Role, 0>) as Role[];
