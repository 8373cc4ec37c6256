import { CircleCheck } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/call";
import { isRecord, lookUp } from "../backend/records";
import { useAttempt } from "../backend/useAttempt";
import { useVariableFiller } from "../connections/roles";
import { useParameterFiller } from "../document/parameters";
import { useEnvironment } from "../environments/store";
import { asText, type WidgetProps } from "../form/schema";
import { useScope } from "../form/scope";
import { useText } from "../i18n/language";
import { ProblemNotes } from "../problems/ProblemList";
import { refreshProject, useProject } from "../project/store";
import "./hive.css";

const ENVIRONMENT_AT = /^environments\/([^/]+)/;

/** Runs the DDL at `at` now, as edited or as proposed, in the environments that are ticked. */
export function CreateTable({ value, at }: Pick<WidgetProps, "value" | "at">) {
  const text = useText().hive;
  const { settings, proposals } = useScope();
  const [fill, withVariables] = [useParameterFiller(), useVariableFiller()];
  const all = useProject((state) => state.tree?.environments)?.map(({ name }) => name) ?? [];
  const usual = useProject((state) => state.tree?.default_environment);
  const current = useEnvironment();
  const [ticked, setTicked] = useState<string[]>();
  const environments = all.filter((name) => (ticked ?? [current]).includes(name));
  const engine = isRecord(settings.create) ? withVariables(fill(asText(settings.create.engine))) : "";
  const request = {
    // Variables are left for each environment to fill.
    connection: fill(asText(settings.connection)),
    ddl: fill(asText(value ?? lookUp(proposals, at))),
    engine: engine === "spark" ? ("spark" as const) : ("hive" as const),
    environments,
  };
  const key = JSON.stringify(request);
  const { busy, problems, attempt } = useAttempt();
  const [tried, setTried] = useState<{ key: string; table?: string; done?: string[] }>();

  async function create() {
    setTried({ key });
    // A variable may name another connection in each environment.
    const connectionIn = (environment?: string) => withVariables(request.connection, environment) || undefined;
    const connections = new Set(environments.length > 0 ? environments.map(connectionIn) : [connectionIn(usual)]);
    try {
      for (const connection of connections) {
        const sharing = environments.filter((name) => connectionIn(name) === connection);
        const table = await call("create_table", { ...request, connection, environments: sharing });
        setTried((last) => ({ key, table, done: [...(last?.done ?? []), ...sharing] }));
      }
    } finally {
      await refreshProject();
    }
  }

  return (
    <div className="create-table">
      <div className="create-table-controls">
        <button type="button" className="button" disabled={busy || !request.ddl} onClick={() => attempt(create)}>
          {busy ? text.creating : text.create}
        </button>
        {all.map((name) => (
          <label key={name} className="checkbox">
            <input
              type="checkbox"
              checked={environments.includes(name)}
              onChange={({ target }) =>
                setTicked(target.checked ? [...environments, name] : environments.filter((other) => other !== name))
              }
            />
            {name}
          </label>
        ))}
      </div>
      {all.length > 0 && environments.length === 0 && <p className="hint">{text.defaultEnvironment}</p>}
      {tried?.key === key && (
        <div role="status">
          {tried.table !== undefined && (
            <p className="table-status" data-state="exists">
              <CircleCheck size={14} />
              {text.created(tried.table, tried.done ?? [])}
            </p>
          )}
          {problems.map((problem, index) => {
            const environment = ENVIRONMENT_AT.exec(problem.at ?? "")?.[1];
            return <ProblemNotes key={index} problems={[problem]} of={environment} />;
          })}
        </div>
      )}
    </div>
  );
}
