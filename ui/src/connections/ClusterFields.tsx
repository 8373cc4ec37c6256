import { useState, type ReactNode } from "react";
import { lookUp, withKey } from "../backend/records";
import { TextField } from "../controls/fields";
import { Hint } from "../controls/Prose";
import { Variables } from "../environments/Variables";
import type { Hadoop } from "../generated/api";
import { useText } from "../i18n/language";
import { authenticationOf } from "./clusterUrl";
import type { Draft } from "./draft";

const S3_PROPERTIES = { endpoint: "fs.s3a.endpoint", region: "fs.s3a.endpoint.region", key: "fs.s3a.access.key" };

interface Props {
  draft: Draft;
  onChange: (draft: Draft) => void;
}

/** What a connection holds besides its URL. A field that its kind has no use for is shown too, if it is set. */
export function ClusterFields({ draft, onChange }: Props) {
  const text = useText().cluster;
  const { address, services, hadoop } = draft;
  const { kind } = address;
  const hasHdfs = kind === "hive" || kind === "hdfs";
  const usesKerberos = kind === "hdfs" || (kind === "hive" && authenticationOf(address) === "kerberos");
  const properties = hadoop.properties ?? {};
  const setProperties = (changed: typeof properties) =>
    onChange({ ...draft, hadoop: { ...hadoop, properties: changed } });

  const service = (key: keyof typeof services, label: string, placeholder: string) =>
    (kind === "hive" || services[key] !== undefined) && (
      <TextField
        {...{ label, placeholder }}
        value={services[key] ?? ""}
        onChange={(value) => onChange({ ...draft, services: { ...services, [key]: value } })}
      />
    );
  const setting = (key: Exclude<keyof Hadoop, "properties">, wanted: boolean, label: string, placeholder: string) =>
    (wanted || hadoop[key] !== undefined) && (
      <TextField
        {...{ label, placeholder }}
        value={hadoop[key] ?? ""}
        onChange={(value) => onChange({ ...draft, hadoop: { ...hadoop, [key]: value } })}
      />
    );
  const property = (key: string, label: string, placeholder: string) => (
    <TextField
      {...{ label, placeholder }}
      value={lookUp(properties, key) ?? ""}
      onChange={(value) => setProperties(withKey(properties, key, value || undefined))}
    />
  );

  const hasField = ([key]: [string, string]) => kind === "s3" && Object.values(S3_PROPERTIES).includes(key);
  const listed = Object.entries(properties).filter((entry) => !hasField(entry));
  const login = (
    <>
      {setting("principal", hasHdfs, text.principal, text.tickets)}
      {setting("keytab", hasHdfs, text.keytab, "etl.keytab")}
    </>
  );
  const identity = (
    <>
      {setting("user", hasHdfs || kind === "hbase", text.hadoopUser, "HADOOP_USER_NAME")}
      {setting("config", hasHdfs || kind === "hbase", text.config, text.configFiles)}
    </>
  );
  const secret = setting("secret-key-env", kind === "s3" || kind === "hive", text.secret, "AWS_SECRET_ACCESS_KEY");
  return (
    <>
      <div className="field-grid">
        {kind === "s3" && (
          <>
            {property(S3_PROPERTIES.endpoint, text.endpoint, "https://s3.example.com")}
            {property(S3_PROPERTIES.region, text.region, "us-east-1")}
            {property(S3_PROPERTIES.key, text.accessKey, "AWS_ACCESS_KEY_ID")}
            {secret}
          </>
        )}
        {kind === "hdfs" && identity}
        {usesKerberos && login}
      </div>
      {(kind === "hive" || Object.keys(services).length > 0) && (
        <Section title={text.services} startsOpen={Object.keys(services).length > 0}>
          {service("metastore", text.metastore, text.askServer)}
          {service("spark", text.spark, "jdbc:hive2://spark:10000")}
          {service("time_zone", text.zone, text.projectZone)}
        </Section>
      )}
      {(hasHdfs || kind === "s3" || kind === "hbase" || Object.keys(hadoop).length > 0) && (
        <Section
          key={kind}
          title={kind === "s3" || kind === "hdfs" ? text.more : text.storage}
          startsOpen={kind === "s3" || kind === "hdfs" ? listed.length > 0 : Object.keys(hadoop).length > 0}
        >
          {kind !== "hdfs" && identity}
          {!usesKerberos && login}
          {kind !== "s3" && secret}
          <div className="setting whole-row" role="group" aria-label={text.properties}>
            <span className="setting-title">{text.properties}</span>
            <Variables
              value={Object.fromEntries(listed)}
              onChange={(changed) =>
                setProperties({ ...Object.fromEntries(Object.entries(properties).filter(hasField)), ...changed })
              }
            />
            <Hint text={text.propertiesHint} />
          </div>
        </Section>
      )}
    </>
  );
}

function Section({ title, startsOpen, children }: { title: string; startsOpen: boolean; children: ReactNode }) {
  const [open] = useState(startsOpen);
  return (
    <details
      className="more-fields"
      open={open}
      onToggle={({ currentTarget: section }) =>
        section.contains(document.activeElement) && section.scrollIntoView({ block: "nearest" })
      }
    >
      <summary>{title}</summary>
      <div className="field-grid">{children}</div>
    </details>
  );
}
