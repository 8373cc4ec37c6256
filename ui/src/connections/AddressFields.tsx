import { ChoiceField, TextField } from "../controls/fields";
import { useText } from "../i18n/language";
import { HbaseFields } from "./HbaseFields";
import { HiveFields } from "./HiveFields";
import { KafkaFields } from "./KafkaFields";
import { isServer, optionIn, SERVER_KINDS, withOption, type Address } from "./url";

const TLS_LEVELS = ["off", "preferred", "required", "verifyCa", "verifyHost"] as const;

/** Each database's word for each of the levels. */
const TLS_MODES = {
  mysql: ["disabled", "preferred", "required", "verify_ca", "verify_identity"],
  postgresql: ["disable", "prefer", "require", "verify-ca", "verify-full"],
};

/** What JDBC URLs say in place of `sslmode`. */
const JDBC_TLS_OPTIONS = ["ssl", "useSSL", "requireSSL", "verifyServerCertificate"];

interface Props {
  address: Address;
  onChange: (address: Address) => void;
}

export function AddressFields({ address, onChange }: Props) {
  const { connections: text, cluster } = useText();
  const { kind } = address;
  const bind = (key: "host" | "port" | "database" | "user") => ({
    value: address[key],
    onChange: (value: string) => onChange({ ...address, [key]: value }),
  });
  if (kind === "sqlite") return <TextField label={text.file} hint={text.fileHint} {...bind("database")} />;
  if (kind === "hive") return <HiveFields address={address} onChange={onChange} />;
  if (kind === "kafka") return <KafkaFields address={address} onChange={onChange} />;
  if (kind === "hbase") return <HbaseFields address={address} onChange={onChange} />;
  if (kind === "hdfs") return <TextField label={cluster.nameNode} hint={cluster.nameNodeHint} {...bind("host")} />;
  if (kind === "s3") return <TextField label={cluster.bucket} hint={cluster.bucketHint} {...bind("host")} />;
  if (!isServer(kind)) return null;
  return (
    <>
      <div className="field-pair">
        <div className="field-pair host-and-port">
          <TextField label={text.host} {...bind("host")} />
          <TextField label={text.port} placeholder={SERVER_KINDS[kind].port} {...bind("port")} />
        </div>
        {kind !== "dameng" && (
          <TextField label={kind === "oracle" ? text.service : text.database} {...bind("database")} />
        )}
      </div>
      <div className="field-pair">
        <TextField label={text.user} {...bind("user")} />
        {kind === "mysql" || kind === "postgresql" ? (
          <TlsFields modes={TLS_MODES[kind]} address={address} onChange={onChange} />
        ) : (
          <TextField
            label={text.driver}
            placeholder={text.usualDriver}
            value={optionIn(address.options, "driver")}
            onChange={(driver) => onChange(withOption(address, "driver", driver))}
          />
        )}
      </div>
    </>
  );
}

function TlsFields({ modes, address, onChange }: Props & { modes: string[] }) {
  const text = useText().connections;
  const written = optionIn(address.options, "sslmode").toLowerCase();
  const mode = modes.includes(written) ? written : "";
  const isInUrl = !mode && ["sslmode", ...JDBC_TLS_OPTIONS].some((key) => optionIn(address.options, key));
  const authority = optionIn(address.options, "ssl-ca");
  const plain = JDBC_TLS_OPTIONS.reduce((rest, key) => withOption(rest, key, ""), address);
  return (
    <>
      <ChoiceField
        label={text.tls}
        value={mode}
        options={[
          { value: "", label: isInUrl ? text.tlsAsInUrl : text.tlsDefault },
          ...TLS_LEVELS.map((level, index) => ({ value: modes[index] ?? "", label: text.tlsLevels[level] })),
        ]}
        onChange={(chosen) => onChange(withOption(plain, "sslmode", chosen))}
      />
      {(mode.startsWith("verify") || authority !== "") && (
        <TextField
          label={text.authority}
          placeholder={text.usualAuthorities}
          value={authority}
          onChange={(file) => onChange(withOption(address, "ssl-ca", file))}
        />
      )}
    </>
  );
}
