let translations: Record<string, string> = {};
let locale = "en";

/** Takes VS Code's l10n bundle, so that every layer and the webview translate from the same one. */
export function setTranslations(bundle: Record<string, string> | undefined, language = "en"): void {
  translations = bundle ?? {};
  locale = bundle ? language : "en";
}

/** Text for the user, with `{0}` placeholders. Text for the model is never translated. */
export function t(message: string, ...args: (string | number)[]): string {
  return (translations[message] ?? message).replace(/\{(\d+)\}/g, (_, index: string) => {
    const value = args[Number(index)];
    return typeof value === "number" ? value.toLocaleString(locale) : (value ?? "");
  });
}
