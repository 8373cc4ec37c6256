// The designer's own texts. Each section holds both languages.

import * as aggregates from "./sections/aggregates";
import * as badRows from "./sections/badRows";
import * as canvas from "./sections/canvas";
import * as cluster from "./sections/cluster";
import * as connections from "./sections/connections";
import * as dialog from "./sections/dialog";
import * as document from "./sections/document";
import * as engines from "./sections/engines";
import * as environments from "./sections/environments";
import * as form from "./sections/form";
import * as hbase from "./sections/hbase";
import * as history from "./sections/history";
import * as hive from "./sections/hive";
import * as imports from "./sections/imports";
import * as inspector from "./sections/inspector";
import * as kafka from "./sections/kafka";
import * as kinds from "./sections/kinds";
import * as ledger from "./sections/ledger";
import * as palette from "./sections/palette";
import * as ports from "./sections/ports";
import * as preview from "./sections/preview";
import * as problems from "./sections/problems";
import * as progress from "./sections/progress";
import * as project from "./sections/project";
import * as rehearsal from "./sections/rehearsal";
import * as runs from "./sections/runs";
import * as schedules from "./sections/schedules";
import * as spatial from "./sections/spatial";
import * as toolbar from "./sections/toolbar";

const SECTIONS = {
  aggregates,
  badRows,
  canvas,
  cluster,
  connections,
  dialog,
  document,
  engines,
  environments,
  form,
  hbase,
  history,
  hive,
  imports,
  inspector,
  kafka,
  kinds,
  ledger,
  palette,
  ports,
  preview,
  problems,
  progress,
  project,
  rehearsal,
  runs,
  schedules,
  spatial,
  toolbar,
};

export type Text = { locale: string } & { [Name in keyof typeof SECTIONS]: (typeof SECTIONS)[Name]["en"] };

function texts(language: "en" | "zh", locale: string): Text {
  const sections = Object.entries(SECTIONS).map(([name, section]) => [name, section[language]]);
  return { locale, ...Object.fromEntries(sections) } as Text;
}

export const TEXTS = { en: texts("en", "en"), zh: texts("zh", "zh-CN") };
