/** What to tell a user whose model or MCP server has a certificate that Node does not accept. */
import { t } from "../l10n";

const UNTRUSTED = /self[- _]signed|unable[ _]to[ _](get[ _](local[ _])?issuer|verify[ _](the[ _])?(first|leaf))/i;

/** Undefined unless the error is about who signed the certificate. */
export function certificateAdvice(error: string): string | undefined {
  if (!UNTRUSTED.test(error)) return undefined;
  return t(
    "The server's certificate is self-signed, or from an authority that is not trusted here. To trust it, set NODE_EXTRA_CA_CERTS to the PEM file of that certificate or authority, and then start VS Code or myagent anew.",
  );
}
