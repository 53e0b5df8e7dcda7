import os from "node:os";

/** A path as a user types it, with `~/` for their home folder. */
export const expandHome = (file: string): string => file.replace(/^~(?=[\\/])/, () => os.homedir());
