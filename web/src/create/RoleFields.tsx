import type { Agent, Role, Run } from "../api/generated";
import type { DraftForm } from "../lib/drafts";
import { capitalize } from "../lib/format";
import { roles } from "../lib/roles";
import { Select } from "../ui/Select";

interface Props {
  form: DraftForm;
  agents: Agent[];
  present: Run["roles"] | undefined;
}

export function RoleFields({ form, agents, present }: Props) {
  return (
    <fieldset>
      <legend>Agents</legend>
      <div class="role-grid">
        <div class="role-row role-heads" aria-hidden="true">
          <span />
          <span>Agent</span>
          <span>Model</span>
          <span>Effort</span>
        </div>
        {roles.map((role) => (
          <RoleRow key={role} role={role} form={form} agents={agents} present={present} />
        ))}
      </div>
    </fieldset>
  );
}

function RoleRow({ role, form: { field }, agents, present }: Props & { role: Role }) {
  const agent = field(`${role}.agent`);
  // A model is never inherited across agents.
  const inherited = agent.value ? undefined : present?.[role];
  const efforts = agents.find(({ name }) => name === (inherited?.agent ?? agent.value))?.efforts;
  const title = capitalize(role);
  const effort = { ...field(`${role}.effort`), "aria-label": `${title} effort` };
  return (
    <div class="role-row">
      <span>{title}</span>
      <Select
        {...agent}
        aria-label={`${title} agent`}
        unset={present?.[role]?.agent ?? "default"}
        options={agents.map(({ name, installed }) => ({
          value: name,
          label: installed ? name : `${name} (not installed)`,
          disabled: !installed,
        }))}
      />
      <input
        {...field(`${role}.model`)}
        aria-label={`${title} model`}
        placeholder={inherited?.model ?? "default"}
        autocapitalize="off"
      />
      {efforts ? (
        <Select {...effort} unset={inherited?.effort ?? "default"} options={efforts.map((value) => ({ value }))} />
      ) : (
        <input {...effort} placeholder={inherited?.effort ?? "default"} autocapitalize="off" />
      )}
    </div>
  );
}
