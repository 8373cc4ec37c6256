import { acceptCompletion, autocompletion, type CompletionSource } from "@codemirror/autocomplete";
import { standardKeymap } from "@codemirror/commands";
import { javascriptLanguage, localCompletionSource } from "@codemirror/lang-javascript";
import { SQLDialect } from "@codemirror/lang-sql";
import { bracketMatching, HighlightStyle, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, tooltips } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { completeNames, completeParameters, type Names } from "./completion";
import { completeCql, CQL } from "./cql";
import { completeScript } from "./script";

// Fewer keywords than standard SQL reserves, so that fields such as `value` and `month` do not look like one.
const DIALECT = SQLDialect.define({
  keywords:
    "all and as asc between by case cast cross desc distinct else end except exists false filter from full group " +
    "having ilike in inner intersect interval is join left like limit not null nulls offset on or order outer over " +
    "partition right rlike select then true try_cast union using when where with",
  types: "bigint binary boolean date decimal double float int smallint string timestamp tinyint",
  identifierQuotes: "`",
  doubleQuotedStrings: true,
  backslashEscapes: true,
});

const HIGHLIGHTS = HighlightStyle.define([
  { tag: [tags.keyword, tags.typeName], color: "var(--syntax-keyword)" },
  { tag: tags.string, color: "var(--syntax-string)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--syntax-number)" },
  { tag: tags.comment, color: "var(--text-muted)" },
]);

export type Syntax = "sql" | "cql" | "script" | "json" | "text";

function extensionsOf(syntax: Syntax, names: () => Names): Extension {
  const complete = (...override: CompletionSource[]) => autocompletion({ override, icons: false });
  const parameters: CompletionSource = (context) => completeParameters(context, names());
  switch (syntax) {
    case "sql":
      return [DIALECT.language, complete((context) => completeNames(context, names()))];
    case "cql":
      return [CQL.language, complete((context) => completeCql(context, names()))];
    case "script":
      return [
        javascriptLanguage,
        lineNumbers(),
        indentOnInput(),
        complete((context) => completeScript(context, names()), localCompletionSource),
      ];
    case "json":
      return [javascriptLanguage.configure({ top: "SingleExpression" }), complete(parameters)];
    case "text":
      return complete(parameters);
  }
}

/** An editor has no history of its own: undo belongs to the document. */
export function editing(syntax: Syntax, names: () => Names, host: HTMLElement | null): Extension {
  return [
    extensionsOf(syntax, names),
    syntaxHighlighting(HIGHLIGHTS),
    syntax === "text" ? [] : bracketMatching(),
    keymap.of([{ key: "Tab", run: acceptCompletion }, ...standardKeymap]),
    // A modal dialog covers all that is outside it.
    tooltips({ parent: host?.closest("dialog") ?? document.body }),
    EditorView.lineWrapping,
    EditorView.cspNonce.of(document.querySelector("style")?.nonce ?? ""),
  ];
}
