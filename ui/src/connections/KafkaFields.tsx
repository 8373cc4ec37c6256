import { ChoiceField, TextField } from "../controls/fields";
import { useText } from "../i18n/language";
import { CLIENT_KEY, hasUser, keepingSecurity, KERBEROS, securityOf, withSecurity } from "./kafkaSecurity";
import { optionIn, withOption, type Address } from "./url";

const MECHANISMS = ["", "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", KERBEROS];
const CLIENT_CERTIFICATE = "ssl.certificate.location";

interface Props {
  address: Address;
  onChange: (address: Address) => void;
}

/** The parts of a `kafka://` URL. Properties that have no field here stay in it. */
export function KafkaFields({ address, onChange }: Props) {
  const { connections: text, cluster, kafka } = useText();
  const security = securityOf(address);
  const change = (edited: Address) => onChange(keepingSecurity(edited, security));
  const property = (key: string) => ({
    value: optionIn(address.options, key),
    onChange: (value: string) => change(withOption(address, key, value)),
  });
  const titleOf = (mechanism: string) =>
    mechanism === KERBEROS ? "Kerberos" : mechanism ? `SASL ${mechanism}` : cluster.noAuthentication;
  return (
    <div className="field-grid">
      <TextField
        label={kafka.brokers}
        placeholder="a:9092,b:9092"
        value={address.host}
        onChange={(host) => change({ ...address, host: host.replace(/\s/g, "") })}
      />
      <ChoiceField
        label={text.tls}
        value={security.tls ? "on" : "off"}
        options={[
          { value: "off", label: text.tlsLevels.off },
          { value: "on", label: cluster.tlsOn },
        ]}
        onChange={(tls) => onChange(withSecurity(address, { ...security, tls: tls === "on" }))}
      />
      {security.tls && (
        <>
          <TextField label={text.authority} placeholder={cluster.pem} {...property("ssl.ca.location")} />
          <div className="field-pair">
            <TextField label={kafka.certificate} placeholder={kafka.optional} {...property(CLIENT_CERTIFICATE)} />
            <TextField label={kafka.key} placeholder={kafka.optional} {...property(CLIENT_KEY)} />
          </div>
        </>
      )}
      <ChoiceField
        label={cluster.authentication}
        value={security.mechanism}
        options={[...new Set([...MECHANISMS, security.mechanism])].map((value) => ({ value, label: titleOf(value) }))}
        onChange={(mechanism) => {
          // A password must not go in the clear unless the user says so.
          const tls = security.tls || (security.mechanism === "" && mechanism !== "");
          onChange(withSecurity(address, { tls, mechanism }));
        }}
      />
      {hasUser(security) && (
        <TextField label={text.user} value={address.user} onChange={(user) => change({ ...address, user })} />
      )}
      {security.mechanism === KERBEROS && (
        <div className="field-pair whole-row">
          <TextField label={cluster.principal} placeholder={cluster.tickets} {...property("sasl.kerberos.principal")} />
          <TextField label={cluster.keytab} placeholder="etl.keytab" {...property("sasl.kerberos.keytab")} />
        </div>
      )}
    </div>
  );
}
