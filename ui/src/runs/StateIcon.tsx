import { CircleCheck, CirclePlay, CircleStop, CircleX } from "lucide-react";
import type { StepMetrics } from "../generated/api";
import { useText } from "../i18n/language";
import "./runs.css";

const ICONS = { running: CirclePlay, done: CircleCheck, failed: CircleX, stopped: CircleStop };

export function StateIcon({ state }: { state: StepMetrics["state"] }) {
  const text = useText();
  const Icon = ICONS[state];
  return <Icon size={13} className={`state-icon ${state}`} role="img" aria-label={text.runs.state[state]} />;
}
