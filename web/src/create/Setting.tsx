import { type DraftForm } from "../lib/drafts";
import { capitalize } from "../lib/format";
import { roles } from "../lib/roles";
import { Checkbox, Field } from "../ui/Field";
import { Fold } from "../ui/Fold";
import { type FieldSpec, type SettingName, settingFields } from "./fields";

const asTyped = { autocapitalize: "off", autocomplete: "off", spellcheck: false } as const;

/** The properties of an input for one kind of value. A number is text, as a browser would drop the comma in 2,50. */
export function inputFor(kind: FieldSpec["kind"]) {
  if (kind === "time") return { type: "time" } as const;
  const inputMode = kind === "count" || kind === "dollars" ? ("decimal" as const) : undefined;
  return { ...asTyped, inputMode, class: kind === "text" ? "mono" : undefined };
}

interface Props {
  form: DraftForm;
  name: SettingName;
  placeholder?: string;
  hint?: string;
}

export function Setting({ form, name, placeholder, hint }: Props) {
  const { label, kind, hint: usual } = settingFields[name];
  if (kind === "flag") {
    return <Checkbox label={label} checked={form.value(name) !== ""} onChange={(on) => form.set({ [name]: on ? "yes" : "" })} />;
  }
  return (
    <Field label={label} hint={hint ?? usual}>
      {kind === "lines" ? (
        <textarea {...form.field(name)} {...asTyped} class="mono" rows={2} />
      ) : (
        <input {...form.field(name)} {...inputFor(kind)} placeholder={placeholder} />
      )}
    </Field>
  );
}

/** The settings that have no place of their own in a form. They are open if any is in use. */
export function MoreSettings({ form, placed }: { form: DraftForm; placed: SettingName[] }) {
  const rest = (Object.keys(settingFields) as SettingName[]).filter((name) => !placed.includes(name));
  const ofRoles = [...roles.map((role) => `${role}.timeout`), "executor.escalate_to"];
  return (
    <Fold class="minor" summary="More settings" open={[...rest, ...ofRoles].some(form.value)}>
      <div class="field-row wide">
        {rest.map((name) => (
          <Setting key={name} form={form} name={name} />
        ))}
        {roles.map((role) => (
          <Field key={role} label={`${capitalize(role)} timeout`}>
            <input {...form.field(`${role}.timeout`)} {...inputFor("duration")} />
          </Field>
        ))}
        <Field label="Stronger executor" hint="An agent, or agent:model, for a step that fails twice.">
          <input {...form.field("executor.escalate_to")} {...inputFor("text")} />
        </Field>
      </div>
    </Fold>
  );
}
