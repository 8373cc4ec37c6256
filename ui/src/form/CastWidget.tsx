import { Hash } from "lucide-react";
import { useState } from "react";
import { isRecord } from "../backend/records";
import { Combobox } from "../controls/Combobox";
import { IconButton } from "../controls/IconButton";
import { useText } from "../i18n/language";
import { asText, type WidgetProps } from "./schema";
import { useInvalid } from "./scope";

const TYPES = [
  "string",
  "bigint",
  "int",
  "smallint",
  "tinyint",
  "decimal(18,2)",
  "double",
  "float",
  "boolean",
  "date",
  "timestamp",
  "instant",
  "binary",
].map((value) => ({ value }));

const DATE_MASKS = ["yyyy-MM-dd", "yyyyMMdd", "yyyy/M/d", "dd/MM/yyyy", "yyyy年M月d日"];
const TIME_MASKS = ["yyyy-MM-dd HH:mm:ss", "yyyyMMddHHmmss", "yyyy/M/d H:mm"];
const NUMBER_MASKS = ["#,##0.00", "#,##0", "0.00%"];

function masksFor(type: string): string[] {
  if (type === "date") return DATE_MASKS;
  if (type === "timestamp" || type === "instant") return TIME_MASKS;
  return type === "string" ? [...DATE_MASKS, ...TIME_MASKS, ...NUMBER_MASKS] : NUMBER_MASKS;
}

/** A type, written alone, or as `{type, mask}` once it has a mask. */
export function CastWidget({ value, onChange, at, label, placeholder }: WidgetProps) {
  const text = useText().form;
  const type = asText(isRecord(value) ? value.type : value);
  const mask = asText(isRecord(value) ? value.mask : undefined);
  const [maskWanted, setMaskWanted] = useState(false);
  const invalid = useInvalid(at);
  const masks = masksFor(type);
  const showsMask = maskWanted || mask !== "";
  const set = (newType: string, newMask: string) =>
    onChange(newMask ? { type: newType, mask: newMask } : newType || undefined);
  return (
    <div className="cast">
      <div className="inline">
        <Combobox
          className="mono"
          aria-label={label}
          aria-invalid={invalid}
          placeholder={placeholder}
          value={type}
          suggestions={TYPES}
          onChange={(typed) => set(typed, mask)}
        />
        <IconButton
          icon={Hash}
          label={text.mask}
          aria-pressed={showsMask}
          onClick={() => {
            setMaskWanted(!showsMask);
            set(type, "");
          }}
        />
      </div>
      {showsMask && (
        <Combobox
          className="mono cast-mask"
          aria-label={text.mask}
          aria-invalid={invalid}
          placeholder={text.maskExample(masks[0] ?? "")}
          value={mask}
          suggestions={masks.map((example) => ({ value: example }))}
          onFocus={() => setMaskWanted(true)}
          onChange={(typed) => set(type, typed)}
        />
      )}
    </div>
  );
}
