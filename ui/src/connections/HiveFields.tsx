import { ChoiceField, TextField } from "../controls/fields";
import { useText } from "../i18n/language";
import {
  authenticationOf,
  hasHiveOption,
  hiveOption,
  routeOf,
  ROUTES,
  withAuthentication,
  withHiveOption,
  withHiveOptions,
  withRoute,
  type Authentication,
  type Route,
} from "./clusterUrl";
import type { Address } from "./url";

interface Props {
  address: Address;
  onChange: (address: Address) => void;
}

/** The parts of a `jdbc:hive2://` or `thrift://` URL. Options that have no field here stay in it. */
export function HiveFields({ address, onChange }: Props) {
  const { connections: text, cluster } = useText();
  const route = routeOf(address);
  const authentication = authenticationOf(address);
  const isHttp = hasHiveOption(address, "transportMode", "http");
  const isTls = hasHiveOption(address, "ssl", "true");
  const bind = (key: "host" | "port" | "database" | "user") => ({
    value: address[key],
    onChange: (value: string) => onChange({ ...address, [key]: value }),
  });
  const option = (key: string, cleared?: string) => ({
    value: hiveOption(address, key) ?? "",
    onChange: (value: string) => onChange(withHiveOption(address, key, value || cleared)),
  });
  const ways: { value: Authentication; label: string }[] =
    route === "metastore"
      ? [{ value: "noSasl", label: cluster.noAuthentication }]
      : [
          { value: "plain", label: cluster.plain },
          { value: "noSasl", label: cluster.noSasl },
        ];
  return (
    <div className="field-grid">
      <ChoiceField
        label={cluster.route}
        value={route}
        options={(Object.keys(ROUTES) as Route[]).map((value) => ({ value, label: cluster.routes[value] }))}
        onChange={(chosen) => onChange(withRoute(address, chosen))}
      />
      {route === "server" ? (
        <div className="field-pair host-and-port">
          <TextField label={text.host} {...bind("host")} />
          <TextField label={text.port} placeholder={ROUTES.server} {...bind("port")} />
        </div>
      ) : (
        <TextField label={cluster.servers} placeholder={`a:${ROUTES[route]},b:${ROUTES[route]}`} {...bind("host")} />
      )}
      {route === "zookeeper" && (
        <TextField label={cluster.namespace} placeholder="hiveserver2" {...option("zooKeeperNamespace")} />
      )}
      <TextField label={text.database} placeholder="default" {...bind("database")} />
      {route !== "metastore" && (
        <div className="field-pair">
          <ChoiceField
            label={cluster.transport}
            value={isHttp ? "http" : "binary"}
            options={[
              { value: "binary", label: cluster.binary },
              { value: "http", label: "HTTP" },
            ]}
            onChange={(mode) => {
              const [transportMode, httpPath] = mode === "http" ? [mode, "cliservice"] : [];
              onChange(withHiveOptions(address, { transportMode, httpPath }));
            }}
          />
          <ChoiceField
            label={text.tls}
            value={isTls ? "on" : "off"}
            options={[
              { value: "off", label: text.tlsLevels.off },
              { value: "on", label: cluster.tlsOn },
            ]}
            onChange={(tls) =>
              onChange(
                withHiveOptions(address, tls === "on" ? { ssl: "true" } : { ssl: undefined, sslTrustStore: undefined }),
              )
            }
          />
        </div>
      )}
      {isHttp && <TextField label={cluster.httpPath} placeholder="cliservice" {...option("httpPath")} />}
      {isTls && <TextField label={text.authority} placeholder={cluster.pem} {...option("sslTrustStore")} />}
      <div className="field-pair whole-row">
        <ChoiceField
          label={cluster.authentication}
          value={authentication}
          options={[...ways, { value: "kerberos", label: "Kerberos" }]}
          onChange={(way) => onChange(withAuthentication(address, way))}
        />
        {authentication === "kerberos" ? (
          <TextField label={cluster.serverPrincipal} placeholder="hive/_HOST@REALM" {...option("principal", "")} />
        ) : (
          <TextField label={text.user} {...bind("user")} />
        )}
      </div>
    </div>
  );
}
