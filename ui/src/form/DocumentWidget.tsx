import { ArrowUpRight } from "lucide-react";
import { IconButton } from "../controls/IconButton";
import { useText } from "../i18n/language";
import { openDocument } from "../project/documents";
import { useNamedDocument } from "../project/useNamedDocument";
import { TextWidget } from "./scalars";
import type { WidgetProps } from "./schema";

/** The path of a pipeline or a workflow, and a way to it. */
export function DocumentWidget(props: WidgetProps) {
  const text = useText().form;
  const path = useNamedDocument(props.value);
  return (
    <div className="inline">
      <TextWidget {...props} />
      <IconButton
        icon={ArrowUpRight}
        label={text.openDocument}
        disabled={path === undefined}
        onClick={() => path !== undefined && void openDocument(path)}
      />
    </div>
  );
}
