import path from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { CodeIndex } from "../core/briefing/code-index";
import { Snapshots } from "../system/checkpoints/snapshots";
import { McpServers } from "../system/mcp/servers";
import { TreeSitter } from "../system/parser";
import type { Finders } from "../system/sandbox/protected-files";
import type { Sandbox } from "../system/sandbox/sandbox";
import { Commands } from "../system/shell/commands";
import type { GrantFile } from "../system/store/grant-file";
import { Ledger } from "../system/store/ledger";
import type { Host } from "./host";
import { Models } from "./models";

/** The pause before each file that is indexed in the background. */
const INDEX_REST_MS = 4;

/** What all the agents of one workspace share. */
export class Services {
  readonly commands = new Commands();
  readonly mcp = new McpServers(this.commands.groups);
  readonly snapshots: Snapshots;
  readonly ledger: Ledger;
  readonly models: Models;
  readonly parser: TreeSitter;
  private sandboxLoading?: Promise<Sandbox>;
  private findersLoading?: Promise<Finders>;
  private indexLoading?: Promise<CodeIndex>;
  private readonly disposal = new AbortController();

  constructor(readonly host: Host) {
    const { install, storage, shared } = host.paths;
    this.parser = new TreeSitter(path.join(install, "dist/grammars"));
    this.snapshots = new Snapshots(path.join(storage, "snapshots"));
    this.ledger = new Ledger(path.join(shared, "ledger"));
    this.models = new Models(host, this.ledger);
  }

  /** Loaded when first needed, since its schema would slow activation. */
  async grantFile(): Promise<GrantFile> {
    const { GrantFile } = await import("../system/store/grant-file");
    return new GrantFile(path.join(this.host.paths.storage, "grants.json"));
  }

  /** Of protected files. Loaded with the first task. */
  finders(): Promise<Finders> {
    this.findersLoading ??= import("../system/sandbox/protected-files").then(({ Finders }) => new Finders());
    return this.findersLoading;
  }

  /** Loaded with the first task in Auto mode. */
  async sandbox(): Promise<Sandbox> {
    const finders = await this.finders();
    const { storage, shared, allStorage = storage } = this.host.paths;
    this.sandboxLoading ??= import("../system/sandbox/sandbox").then(
      ({ Sandbox }) => new Sandbox([allStorage, shared], path.join(storage, "sandbox-cache"), finders),
    );
    return this.sandboxLoading;
  }

  /** Loaded with the first task, and empty until one needs it. Its background work keeps no process alive. */
  codeIndex(): Promise<CodeIndex> {
    const rest = (): Promise<void> => delay(INDEX_REST_MS, undefined, { ref: false, signal: this.disposal.signal });
    this.indexLoading ??= import("../core/briefing/code-index").then(({ CodeIndex }) => new CodeIndex(rest));
    return this.indexLoading;
  }

  /** Resolves once the MCP servers have been told to end. */
  async dispose(): Promise<void> {
    this.disposal.abort();
    // The servers are asked to end first, and have a moment to do so before their groups are ended for them.
    if (this.mcp.states.length) await this.mcp.dispose();
    this.commands.dispose();
    await Promise.all([this.sandboxLoading?.then((sandbox) => sandbox.dispose()), this.snapshots.tidy()]);
  }
}
