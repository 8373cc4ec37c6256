import { TextField } from "../controls/fields";
import { useText } from "../i18n/language";
import { hiveOption, withHiveOption } from "./clusterUrl";
import type { Address } from "./url";

interface Props {
  address: Address;
  onChange: (address: Address) => void;
}

/** The parts of an `hbase://` URL. Like Hive's, it escapes nothing. */
export function HbaseFields({ address, onChange }: Props) {
  const { connections: text, hbase } = useText();
  return (
    <div className="field-grid">
      <TextField
        label={hbase.servers}
        placeholder="zk1:2181,zk2:2181"
        value={address.host}
        onChange={(host) => onChange({ ...address, host: host.replace(/\s/g, "") })}
      />
      <TextField
        label={hbase.node}
        placeholder="/hbase"
        value={address.tail ?? ""}
        onChange={(node) => onChange({ ...address, tail: node })}
      />
      <TextField
        label={text.user}
        placeholder="HADOOP_USER_NAME"
        value={address.user}
        onChange={(user) => onChange({ ...address, user })}
      />
      <TextField
        label={hbase.staging}
        hint={hbase.stagingHint}
        placeholder="hdfs://namenode/tmp"
        value={hiveOption(address, "staging") ?? ""}
        onChange={(folder) => onChange(withHiveOption(address, "staging", folder || undefined))}
      />
    </div>
  );
}
