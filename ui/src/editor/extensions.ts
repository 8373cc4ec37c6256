import { acceptCompletion, autocompletion } from "@codemirror/autocomplete";
import { standardKeymap } from "@codemirror/commands";
import { SQLDialect } from "@codemirror/lang-sql";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView, keymap, tooltips } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { completeNames, type Names } from "./completion";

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

/** An editor for SQL. It has no history of its own: undo belongs to the document. */
export function sqlEditing(names: () => Names): Extension {
  return [
    DIALECT.language,
    syntaxHighlighting(HIGHLIGHTS),
    bracketMatching(),
    autocompletion({ override: [(context) => completeNames(context, names())], icons: false }),
    keymap.of([{ key: "Tab", run: acceptCompletion }, ...standardKeymap]),
    tooltips({ parent: document.body }),
    EditorView.lineWrapping,
    EditorView.cspNonce.of(document.querySelector("style")?.nonce ?? ""),
  ];
}
