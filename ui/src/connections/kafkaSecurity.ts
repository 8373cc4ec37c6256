// How a Kafka URL secures its connection. Unless `security.protocol` says otherwise, a login or any `ssl.` property means TLS.

import { optionIn, withOption, type Address } from "./url";

const PROTOCOL = "security.protocol";
const MECHANISM = "sasl.mechanism";

export const KERBEROS = "GSSAPI";
export const CLIENT_KEY = "ssl.key.location";

export interface Security {
  tls: boolean;
  /** SASL's. Empty for no login. */
  mechanism: string;
}

export function securityOf({ user, options }: Address): Security {
  const protocol = optionIn(options, PROTOCOL).toLowerCase();
  const named = (optionIn(options, MECHANISM) || optionIn(options, `${MECHANISM}s`)).toUpperCase();
  const logsIn = protocol ? protocol.startsWith("sasl") : user !== "" || named !== "";
  return {
    tls: protocol ? protocol.endsWith("ssl") : logsIn || options.some((option) => /^ssl\./i.test(option)),
    // Without a user, the mechanism is librdkafka's own default.
    mechanism: logsIn ? named || (user ? "PLAIN" : KERBEROS) : "",
  };
}

export function hasUser({ mechanism }: Security): boolean {
  return mechanism !== "" && mechanism !== KERBEROS;
}

/** Drops the properties that the new choice has no use for. */
export function withSecurity(address: Address, security: Security): Address {
  const { tls, mechanism } = security;
  const dropped = [
    /^(security\.protocol|sasl\.mechanisms?)=/i,
    ...(tls ? [] : [/^ssl\./i]),
    ...(mechanism === KERBEROS ? [] : [mechanism ? /^sasl\.kerberos\./i : /^sasl\./i]),
  ];
  const options = address.options.filter((option) => !dropped.some((pattern) => pattern.test(option)));
  const user = hasUser(security) ? address.user : "";
  const chosen = withOption({ ...address, user, options }, MECHANISM, mechanism);
  return securityOf(chosen).tls === tls ? chosen : withOption(chosen, PROTOCOL, tls ? "ssl" : "sasl_plaintext");
}

/** A cleared field may have been all that implied a choice, which is then spelled out. */
export function keepingSecurity(edited: Address, security: Security): Address {
  const { tls, mechanism } = securityOf(edited);
  return tls === security.tls && mechanism === security.mechanism ? edited : withSecurity(edited, security);
}

/** A login's, or that of a client certificate's key. */
export function mayNeedPassword(address: Address): boolean {
  return hasUser(securityOf(address)) || optionIn(address.options, CLIENT_KEY) !== "";
}
