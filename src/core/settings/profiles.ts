/** A profile is a named set of the model's settings. While it is chosen, it stands in for them. */
import * as z from "zod";
import { t } from "../l10n";
import { isElsewhere, MODEL_DEFAULTS, type ModelSettings, withValues } from "./model-settings";
import { describeIssues, type Settings, settingsSchema } from "./settings";

const held = Object.fromEntries(Object.keys(MODEL_DEFAULTS).map((name) => [name, true]));
const modelSchema = settingsSchema.pick(held as Record<keyof ModelSettings, true>);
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
export function chosenProfile(settings: Settings): Profile | undefined {
  const { profile: name, profiles } = settings;
  if (!name) return undefined;
  if (!Object.hasOwn(profiles, name)) throw new Error(t("myagent.profiles has no profile named “{0}”.", name));
  const parsed = profileSchema.safeParse(profiles[name]);
  if (!parsed.success) throw new Error(t("The profile “{0}” is not valid. {1}", name, describeIssues(parsed.error)));
  const { keyVariable, ...all } = parsed.data;
  const named = Object.entries(all).filter(([key]) => key in Object(profiles[name]));
  const values: Profile["values"] = Object.fromEntries(named);
  return { name, values, keyVariable, isElsewhere: isElsewhere(settings, values) };
}

/** The settings in force. */
export function withProfile(settings: Settings): Settings {
  return withValues(settings, chosenProfile(settings)?.values ?? {});
}
