import { NO_ANSWER } from "../backend/failure";
import { lookUp } from "../backend/records";
import { useCatalog } from "../catalog/store";
import type { Problem } from "../generated/api";
import type { Text } from "../i18n/en";
import { useText } from "../i18n/language";

/** Gives a problem's cause and remedy in the current language. */
export function useProblemWording(): (problem: Problem) => string {
  const text = useText();
  const messages = useCatalog((catalog) => catalog.messages);
  return (problem) => {
    if (problem.code === NO_ANSWER) return text.problems.noAnswer(problem.message);
    const template = lookUp(messages, problem.code);
    if (template === undefined) return problem.message;
    const sentence = template.replace(/\{([\w-]+)\}/g, (hole, name: string) => lookUp(problem.args, name) ?? hole);
    return problem.suggestion ? sentence + text.problems.suggestion(problem.suggestion) : sentence;
  };
}

/** Where in the data a problem lies: its file, line, field and value, as far as they are known. */
export function placeOf({ file, line, column, row, field, value }: Problem, text: Text): string {
  const words = text.problems;
  return [
    file,
    line === undefined ? row !== undefined && words.row(row) : words.line(line),
    column !== undefined && words.column(column),
    field !== undefined && words.field(field),
    value !== undefined && words.value(value),
  ]
    .filter(Boolean)
    .join(" · ");
}
