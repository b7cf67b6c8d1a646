import { useEffect, useState } from "preact/hooks";
import { explain, request } from "../../api/client";
import type { FileText } from "../../api/generated";
import { useResource } from "../../api/useResource";
import { baseName } from "../../lib/format";
import { Icon } from "../../ui/Icon";
import { Output } from "../../ui/Output";
import { Pending } from "../../ui/Pending";
import { Problem } from "../../ui/Problem";

interface Props {
  name: string;
  url: string;
  image?: boolean;
  binary?: boolean;
  /** A text that grows is read again whenever this changes. */
  version?: number;
}

// A plain link or image cannot carry the token, so files are fetched and handed over as blobs.
async function blobUrl(url: string, signal?: AbortSignal): Promise<string> {
  return URL.createObjectURL(await (await request(url, { signal })).blob());
}

export function FileView({ name, url, image, binary, version }: Props) {
  const [error, setError] = useState<string>();
  async function download() {
    const link = document.createElement("a");
    link.href = await blobUrl(url);
    link.download = baseName(name);
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }
  return (
    <div class="file-view">
      {image ? <Picture name={name} url={url} /> : !binary && <Text url={url} version={version} />}
      <button type="button" class="link" onClick={() => void download().catch((failure: unknown) => setError(explain(failure)))}>
        <Icon name="download" /> Download
      </button>
      <Problem message={error} />
    </div>
  );
}

function Picture({ name, url }: Props) {
  const { data, error } = useResource(url, 0, blobUrl);
  useEffect(() => () => URL.revokeObjectURL(data ?? ""), [data]);
  return data ? <img src={data} alt={name} /> : <Pending error={error} />;
}

function Text({ url, version }: Pick<Props, "url" | "version">) {
  const { data, error } = useResource<FileText>(`${url}${url.includes("?") ? "&" : "?"}view=text`, version);
  if (!data) return <Pending error={error} />;
  return (
    <>
      <Output text={data.text} />
      {data.cut && <p class="muted">The middle is left out. The download has all of it.</p>}
    </>
  );
}
