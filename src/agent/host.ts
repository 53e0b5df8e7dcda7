/** What a program must give to run agents. There are two hosts: src/editor and src/cli. */
import type { IsProtected } from "../core/paths/protected-paths";
import type { Navigator, Problems } from "../core/ports/language";
import type { Answer, Approver, Question, Reviewer } from "../core/ports/user";
import type { Profile } from "../core/settings/profiles";
import type { Settings } from "../core/settings/settings";
import type { Server } from "../model/served-model";
import type { Send } from "../model/transport";
import type { Folders } from "../system/files/folders";
import type { Buffers, DiskWorkspace } from "../system/files/workspace";
import type { Display } from "../system/shell/commands";
import type { Interpreters } from "../system/shell/virtualenv";
import type { Agent } from "./agent";

export interface Host {
  /** Where the model is told that it runs. */
  readonly name: string;
  readonly paths: Paths;
  folders(): Folders;
  /** As they stand now, unchecked. A setting that is left out has its default. */
  settings(): Partial<Record<keyof Settings, unknown>>;
  /** Whether the value in force comes from a file in the workspace, which a cloned repository may own. */
  isSetByRepository(name: keyof Settings): boolean;
  /** The user's own value, where the workspace's may hide it. A host without it has asked for consent itself. */
  userSetting?(name: keyof Settings): unknown;
  /** The key for this endpoint, if it may have one. */
  apiKey(baseUrl: string, profile?: Profile): Promise<string | undefined>;
  /** How requests reach a model's server, where `node:http(s)` does not know the way. */
  readonly send?: Send;
  /** The editor's own language models. `timeout` is in seconds of silence. */
  editorModels?(timeout: number): Promise<Server>;
  /** Hides the keys in a text that is about to be stored or shown. */
  redact(text: string): string;
  /** Adds to what `redact` hides. */
  hide(secret: string | undefined, variable?: string): void;
  /** What has been learnt about servers. Losing it costs a request, and nothing else. */
  readonly state: State;
  ripgrep(): string | undefined;
  readonly user: User;
  /** Without it, commands run in the nearest virtualenv. */
  readonly interpreters?: Interpreters;
  /** Unsaved text and Undo. Without them, files are read and written on the disk. */
  readonly buffers?: Buffers;
  /** Without language servers, `navigate` and `rename_symbol` are not offered. */
  language?(workspace: DiskWorkspace, isProtected: IsProtected): Promise<{ navigator: Navigator; problems: Problems }>;
}

export interface Paths {
  /** Holds the `prompts` and `dist` folders. */
  install: string;
  /** This workspace's chats, snapshots and "Always" answers. */
  storage: string;
  /** Holds `storage` and that of the other workspaces, where `shared` does not. */
  allStorage?: string;
  /** What all hosts on this machine share: the request ledger and the folder locks. */
  shared: string;
  /** The user's home folder, for their own skills. */
  userHome?: string;
}

export interface State {
  get(key: string): unknown;
  update(key: string, value: unknown): unknown;
}

export interface User {
  ask(question: Question, signal: AbortSignal, asker: Agent): Promise<Answer>;
  /** Nobody can answer, so the model is not offered a way to ask. */
  isAbsent?: boolean;
  asksAboutChecks?: Approver["asksAboutChecks"];
  /** Without it, the model's question waits for the agent's `answer`, or for its next message. */
  inquire?: Approver["inquire"];
  /** For one task. Without it, an edit is asked about whole. */
  reviewer?(): Reviewer;
  showCommand: Display;
  /** For trouble that cannot be recorded in a chat. */
  warn(text: string): void;
}
