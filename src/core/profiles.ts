/** A profile is a named set of the model's settings. While it is chosen, it stands in for them. */
import * as z from "zod";
import { t } from "./l10n";
import { describeIssues, MODEL_SETTINGS, type ModelSettings, type Settings, settingsSchema } from "./settings";

const modelSchema = settingsSchema.pick(MODEL_SETTINGS);
const profileSchema = modelSchema.extend({ keyVariable: z.string().optional() }).strict();

export interface Profile {
  name: string;
  /** Only what it names. */
  values: Partial<ModelSettings>;
  /** The environment variable that holds its key. */
  keyVariable?: string;
  /** It is on another server than the plain settings. */
  isElsewhere: boolean;
}

/** Undefined while none is chosen. Only the chosen one is checked, so that a mistake in another stops no task. */
export function chosenProfile({ profile: name, profiles, api, baseUrl }: Settings): Profile | undefined {
  if (!name) return undefined;
  if (!Object.hasOwn(profiles, name)) throw new Error(t("myagent.profiles has no profile named “{0}”.", name));
  const parsed = profileSchema.safeParse(profiles[name]);
  if (!parsed.success) throw new Error(t("The profile “{0}” is not valid. {1}", name, describeIssues(parsed.error)));
  const { keyVariable, ...all } = parsed.data;
  const named = Object.entries(all).filter(([key]) => key in Object(profiles[name]));
  const values: Profile["values"] = Object.fromEntries(named);
  const server = api === "vscode" ? undefined : baseUrl;
  return { name, values, keyVariable, isElsewhere: values.api === "vscode" || (values.baseUrl ?? server) !== server };
}

/** The settings in force. Those that were meant for one server, its headers above all, never pass to another. */
export function withProfile(settings: Settings): Settings {
  const { values, isElsewhere } = chosenProfile(settings) ?? {};
  return { ...settings, ...(isElsewhere ? modelSchema.parse({ timeout: settings.timeout }) : {}), ...values };
}
