import { useCallback } from "react";
import { useAnswer } from "../backend/useAnswer";
import { Hint } from "../controls/Prose";
import { useText } from "../i18n/language";
import { readTab } from "../project/files";

/** Names the parameters of a saved document, each with its default. */
export function DeclaredParameters({ path }: { path: string }) {
  const text = useText().schedules;
  const { answer } = useAnswer(useCallback(() => readTab(path), [path]));
  const declared = Object.entries(answer?.document?.drawing.parameters ?? {}).map(([name, { default: usual }]) =>
    usual === undefined ? `\`${name}\`` : `\`${name}=${usual}\``,
  );
  return declared.length > 0 && <Hint text={text.declared(declared)} />;
}
