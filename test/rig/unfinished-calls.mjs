/** Beginnings that a reader of calls must give up on. A model that runs away may write one of them without end. */
export const UNFINISHED_CALLS = [
  "<tool_call>{",
  "<tool_call>",
  "<function=read_file><parameter=a>",
  "<|tool_call>call:read_file{a:[",
  "[",
  "[TOOL_CALLS][",
  "*** Begin Patch\n",
  "~~~ ",
  "`",
  " ",
  "a\n",
];
