import { CirclePause } from "lucide-react";
import { useText } from "../i18n/language";
import { isRunning, startRun, useRun } from "../runs/store";
import { describeInterruption } from "./interruption";
import { useProgress } from "./store";
import "./progress.css";

export function InterruptedBar() {
  const text = useText();
  const interrupted = useProgress((state) => state.interrupted);
  const running = useRun(isRunning);
  if (!interrupted || running) return null;
  return (
    <div className="interrupted">
      <CirclePause size={16} />
      <div>
        <strong>{text.progress.interrupted}</strong>
        <p className="hint">{describeInterruption(interrupted, text)}</p>
      </div>
      <button type="button" className="button" onClick={() => void startRun({ mode: "restart" })}>
        {text.progress.restart}
      </button>
      <button type="button" className="button primary" onClick={() => void startRun({ mode: "resume" })}>
        {text.progress.resume}
      </button>
    </div>
  );
}
