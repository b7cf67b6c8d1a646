import { type ComponentChildren } from "preact";

/** A link to another site. It is nothing unless the address is a secure one. */
export function External({ href, children }: { href: string | undefined; children: ComponentChildren }) {
  if (!href?.startsWith("https://")) return null;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}
