import { NO_ANSWER } from "../backend/failure";
import { lookUp } from "../backend/records";
import { findStepType, useCatalog } from "../catalog/store";
import { findStep } from "../document/hops";
import { useDocument } from "../document/store";
import type { Schema } from "../form/schema";
import type { Catalog, Problem } from "../generated/api";
import type { Text } from "../i18n/texts";
import { useText } from "../i18n/language";

/** The backend names a missing setting by its key in YAML. The form knows it by its title. */
function argumentsOf({ code, args, step, at }: Problem, catalog: Catalog): Problem["args"] {
  if (code !== "MISSING_SETTING" || at === undefined) return args;
  const { kind, drawing } = useDocument.getState();
  const type = findStepType(catalog, kind, findStep(drawing, step)?.type);
  const schema: Schema | undefined = step === undefined ? catalog.controls : type?.schema;
  const title = at.split("/").reduce((group, key) => lookUp(group?.properties, key), schema)?.title;
  return title === undefined ? args : { ...args, name: title };
}

/** Gives a problem's cause and remedy in the current language. */
export function useProblemWording(): (problem: Problem) => string {
  const text = useText();
  const catalog = useCatalog();
  return (problem) => {
    if (problem.code === NO_ANSWER) return text.problems.noAnswer(problem.message);
    const template = lookUp(catalog.messages, problem.code);
    if (template === undefined) return problem.message;
    const args = argumentsOf(problem, catalog);
    const sentence = template.replace(/\{([\w-]+)\}/g, (hole, name: string) => lookUp(args, name) ?? hole);
    return problem.suggestion ? sentence + text.problems.suggestion(problem.suggestion) : sentence;
  };
}

/** Where in the data a problem lies: its file, line, field and value, as far as they are known. */
export function placeOf({ file, line, column, row, offset, field, value }: Problem, text: Text): string {
  const words = text.problems;
  return [
    file,
    offset !== undefined
      ? words.offset(offset)
      : line !== undefined
        ? words.line(line)
        : row !== undefined && words.row(row),
    column !== undefined && words.column(column),
    field !== undefined && words.field(field),
    value !== undefined && words.value(value),
  ]
    .filter(Boolean)
    .join(" · ");
}
