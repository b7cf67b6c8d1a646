import { getAll, runPath } from "../../api/client";
import type { Episode, Run, Step } from "../../api/generated";
import { useResource } from "../../api/useResource";
import { between, capitalize, choiceLabel } from "../../lib/format";
import { outcomeLook } from "../../ui/looks";
import { Fold } from "../../ui/Fold";
import { Icon } from "../../ui/Icon";
import { Pending } from "../../ui/Pending";
import { Price } from "../../ui/Price";
import { FileList } from "../files/FileList";
import { Steps } from "./Steps";

interface Props {
  run: Run;
  episode: Episode;
  /** The steps of the run's episode under way. */
  live: Step[];
}

export function EpisodeView({ run, episode, live }: Props) {
  const path = `${runPath(run.id)}/episodes/${episode.n}`;
  const underWay = episode.n === run.episode?.n && (run.status === "running" || run.status === "waiting");
  const problem = episode.failure?.message ?? episode.flaw;
  const summary = (
    <>
      <span class="grow">
        {capitalize(episode.role)}'s steps{episode.closing && ", closing audit"} · {choiceLabel(episode)}
      </span>
      {underWay && <Icon {...outcomeLook("open", run.status)} />}
      {episode.end && (
        <span class="figures">
          {episode.outcome === "cut" && <span>cut off</span>}
          <span>{between(episode.start, episode.end)}</span>
          <Price usd={episode.usage.cost_usd} doubts={{ cost_is_estimated: episode.usage.estimated }} />
        </span>
      )}
    </>
  );
  return (
    <>
      <Fold class="minor" summary={summary} open={underWay}>
        {underWay ? <Steps path={path} steps={live} role={episode.role} live /> : <StoredSteps path={path} episode={episode} />}
        {!underWay && (
          <Fold class="minor" summary="Prompt and raw output">
            <FileList path={`${path}/files`} />
          </Fold>
        )}
      </Fold>
      {problem && (
        <p class="toned plain" data-tone="bad">
          {episode.failure ? "Failed" : "Its reply could not be read"}: {problem}
        </p>
      )}
    </>
  );
}

function StoredSteps({ path, episode }: { path: string; episode: Episode }) {
  const { data, error } = useResource<Step[]>(`${path}/steps`, episode.outcome, getAll);
  return data ? <Steps path={path} steps={data} role={episode.role} /> : <Pending error={error} />;
}
