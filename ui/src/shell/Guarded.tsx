import { Bug } from "lucide-react";
import type { ReactNode } from "react";
import { ErrorBoundary, type FallbackProps } from "react-error-boundary";
import { Placeholder } from "../controls/Placeholder";
import { useText } from "../i18n/language";

function Fault({ error, resetErrorBoundary }: FallbackProps) {
  const text = useText().dialog;
  return (
    <Placeholder icon={Bug} title={text.paneFault}>
      <code>{String(error)}</code>
      <button type="button" className="button" onClick={() => resetErrorBoundary()}>
        {text.retry}
      </button>
    </Placeholder>
  );
}

/** Keeps a fault in one pane from blanking the window, so that the document can still be saved. */
export function Guarded({ children }: { children: ReactNode }) {
  return <ErrorBoundary FallbackComponent={Fault}>{children}</ErrorBoundary>;
}
