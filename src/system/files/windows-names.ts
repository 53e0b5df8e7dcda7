/** Names that Windows takes for something other than a file of that name. */

const DEVICE = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\..*)?$/i;

/** Why one part of a path cannot be used. Undefined for an ordinary name. */
export function windowsTroubleWith(name: string): string | undefined {
  if (name.includes(":")) return "a colon names a hidden stream of another file";
  if (DEVICE.test(name)) return "it is the name of a device";
  return /[. ]$/.test(name) ? "a dot or a space at its end makes it another file's name" : undefined;
}
