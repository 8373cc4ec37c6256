import { FolderOpen } from "lucide-react";
import { pickFile } from "../backend/native";
import { IconButton } from "../controls/IconButton";
import { asLiteral } from "../document/parameters";
import { useText } from "../i18n/language";
import { reportFailure } from "../problems/report";
import { TextWidget } from "./scalars";
import type { WidgetProps } from "./schema";

/** A file's path. The desktop can also pick it in the system's dialog. */
export function PathWidget(props: WidgetProps) {
  const text = useText().form;

  async function browse() {
    const path = await pickFile?.(props.label);
    if (path) props.onChange(asLiteral(path));
  }

  return (
    <div className="inline">
      <TextWidget {...props} />
      {pickFile && (
        <IconButton icon={FolderOpen} label={text.browse} onClick={() => void browse().catch(reportFailure)} />
      )}
    </div>
  );
}
