/** Asks the user about what a repository wants to run or to set, once for each content. */
import { t } from "../core/l10n";
import type { Programs } from "../core/ports/user";
import { sha256 } from "../system/files/disk";
import type { Folders } from "../system/files/folders";
import type { Agent } from "./agent";

/** More than this could not be read in a dialog. */
const MAX_SHOWN = 10_000;

export interface Context {
  agent: Agent;
  folders: Folders;
  signal: AbortSignal;
  warn(text: string): void;
}

/** A stored answer is the file's name and the hash of its entries. */
export const fileOf = (key: string): string => key.replace(/ \w+$/, "");

/** Asks unless this exact content has had its answer, with these hashes of its `scripts`. An earlier content's answer is then forgotten. */
export async function isAccepted(
  kind: Programs["kind"],
  file: string,
  lines: string[],
  context: Context,
  scripts: string[] = [],
): Promise<boolean> {
  const { agent, signal, warn } = context;
  const { host } = agent.services;
  const content = lines.join("\n");
  if (!content || signal.aborted) return false;
  if (content.length > MAX_SHOWN) {
    warn(`${file}: ${t("It is left out, as its entries have more than {0} characters.", MAX_SHOWN)}`);
    return false;
  }
  const key = `${file} ${sha256(JSON.stringify([...lines, ...scripts]))}`;
  const grantFile = await agent.services.grantFile();
  const { accepted, declined } = grantFile.read();
  if (accepted.includes(key) || declined.includes(key)) return accepted.includes(key);

  agent.live.show({ is: "askingAboutPrograms" });
  const call = { id: "", name: file, arguments: "{}" };
  const answer = await host.user.ask(
    {
      call,
      action: { kind, file, content },
      cautions: [{ is: kind === "settings" ? "repositorySettings" : "repositoryPrograms" }],
    },
    signal,
    agent,
  );
  agent.live.show({ is: "starting" });
  const list = answer === "allow" ? "accepted" : answer === "alwaysSkip" ? "declined" : undefined;
  if (list)
    grantFile.change((grants) => {
      const isOther = (each: string): boolean => fileOf(each) !== file;
      Object.assign(grants, { accepted: grants.accepted.filter(isOther), declined: grants.declined.filter(isOther) });
      grants[list].push(key);
    });
  else if (!signal.aborted)
    warn(
      kind === "settings"
        ? t("This workspace's settings have not been accepted, so your own hold.")
        : t("{0} has not been accepted, so nothing in it runs.", file),
    );
  return list === "accepted";
}
