import { declineDialogs } from "../../scripts/lib/editor/workbench.mjs";
import { openEditor } from "../../scripts/lib/editor.mjs";

/** Each task gets an editor of its own, so that nothing carries over. */
export async function openMyAgent({ task, folder, home, url, model, options }) {
  const editor = await openEditor({
    folder,
    vsix: options.vsix,
    env: { HOME: home, MYAGENT_API_KEY: undefined, OPENAI_API_KEY: undefined },
    settings: {
      "myagent.baseUrl": url,
      "myagent.model": model,
      "myagent.actions": options.actions,
      "myagent.maxTurns": options.maxTurns,
      "myagent.contextWindow": options.contextWindow,
      "myagent.verifyCommand": task.verify,
      "myagent.permissions": { write_file: "auto", edit_file: "auto", run_command: "auto", ask_user: "deny" },
    },
  });
  declineDialogs(editor.page, () => {});
  return {
    run: () => editor.command("myagent.runTask", task.prompt),
    stop: () => editor.command("myagent.stop"),
    close: editor.close,
  };
}
