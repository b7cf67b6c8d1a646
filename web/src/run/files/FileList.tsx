import { useState } from "preact/hooks";
import { getAll } from "../../api/client";
import type { StoredFile } from "../../api/generated";
import { useResource } from "../../api/useResource";
import { bytes, count } from "../../lib/format";
import { Fold } from "../../ui/Fold";
import { Pending } from "../../ui/Pending";
import { FileView } from "./FileView";

const pageSize = 100;

export function FileList({ path, filter = "" }: { path: string; filter?: string }) {
  const [shown, setShown] = useState(pageSize);
  const { data, error } = useResource<StoredFile[]>(path, 0, getAll);
  if (!data) return <Pending error={error} />;
  const files = data.filter(({ name }) => name.toLowerCase().includes(filter.toLowerCase()));
  if (files.length === 0) return <p class="empty">No files.</p>;
  return (
    <div>
      {files.slice(0, shown).map((file) => (
        <Fold
          key={file.name}
          summary={
            <>
              <span class="mono grow">{file.name}</span>
              <span class="figures">{bytes(file.size)}</span>
            </>
          }
        >
          <FileView {...file} />
        </Fold>
      ))}
      {files.length > shown && (
        <button type="button" class="more" onClick={() => setShown(shown * 3)}>
          {count(files.length - shown, "more file")}
        </button>
      )}
    </div>
  );
}
