import { t } from "../l10n";

export interface MonthlyUsage {
  requests: number;
  prompt: number;
  completion: number;
  /** 0 is no limit. */
  limit: number;
}

export const WARNING_SHARE = 0.8;

export function describeUsage({ requests, prompt, completion, limit }: MonthlyUsage): {
  text: string;
  detail: string;
  isNearLimit: boolean;
} {
  return {
    text: limit ? t("{0} / {1} this month", requests, limit) : t("{0} this month", requests),
    detail: t(
      "{0} requests and {1} tokens to this endpoint this month. Only MyAgent's own requests are counted.",
      requests,
      prompt + completion,
    ),
    isNearLimit: limit > 0 && requests >= limit * WARNING_SHARE,
  };
}
