import { useState } from "preact/hooks";
import { blobUrl, explain } from "../api/client";
import { Icon } from "./Icon";
import { Problem } from "./Problem";

export function Download({
  url,
  name,
  label = "Download",
  class: look = "link",
}: {
  url: string;
  name: string;
  label?: string;
  class?: string;
}) {
  const [error, setError] = useState<string>();
  async function download() {
    const link = document.createElement("a");
    link.href = await blobUrl(url);
    link.download = name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }
  return (
    <>
      <button type="button" class={look} onClick={() => void download().catch((failure: unknown) => setError(explain(failure)))}>
        <Icon name="download" /> {label}
      </button>
      <Problem message={error} />
    </>
  );
}
