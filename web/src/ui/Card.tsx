import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import type { Tone } from "../api/generated";
import { Icon, type IconName } from "./Icon";

interface Props {
  title: string;
  icon?: IconName;
  tone?: Tone;
  aside?: ComponentChildren;
  class?: string;
  children: ComponentChildren;
}

export function Card({ title, icon, tone, aside, class: extra = "", children }: Props) {
  const heading = useId();
  return (
    <section class={`card ${extra}`} data-tone={tone} aria-labelledby={heading}>
      <header class="card-head">
        {icon && <Icon name={icon} tone={tone} />}
        <h2 id={heading}>{title}</h2>
        {aside && <div class="card-aside">{aside}</div>}
      </header>
      {children}
    </section>
  );
}
