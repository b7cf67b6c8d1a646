import { useEffect } from "preact/hooks";
import { blobUrl } from "../../api/client";
import type { FileText } from "../../api/generated";
import { useResource } from "../../api/useResource";
import { baseName } from "../../lib/format";
import { Download } from "../../ui/Download";
import { CheckOutput, Output } from "../../ui/Output";
import { Pending } from "../../ui/Pending";

interface Props {
  name: string;
  url: string;
  image?: boolean;
  binary?: boolean;
  /** A text that grows is read again whenever this changes. */
  version?: number;
  /** It is a check's output, and whether that check failed. */
  log?: { failed: boolean };
}

export function FileView({ name, url, image, binary, version, log }: Props) {
  return (
    <div class="file-view">
      {image ? <Picture name={name} url={url} /> : !binary && <Text url={url} version={version} log={log} />}
      <Download url={url} name={baseName(name)} />
    </div>
  );
}

function Picture({ name, url }: Props) {
  const { data, error } = useResource(url, 0, blobUrl);
  useEffect(() => () => URL.revokeObjectURL(data ?? ""), [data]);
  return data ? <img src={data} alt={name} /> : <Pending error={error} />;
}

function Text({ url, version, log }: Pick<Props, "url" | "version" | "log">) {
  const { data, error } = useResource<FileText>(`${url}${url.includes("?") ? "&" : "?"}view=text`, version);
  if (!data) return <Pending error={error} />;
  return (
    <>
      {log ? <CheckOutput text={data.text} failed={log.failed} /> : <Output text={data.text} />}
      {data.cut && <p class="muted">The middle is left out. The download has all of it.</p>}
    </>
  );
}
