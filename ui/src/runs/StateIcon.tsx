import {
  CircleCheck,
  CircleDashed,
  CircleMinus,
  CirclePause,
  CirclePlay,
  CircleSlash,
  CircleStop,
  CircleX,
} from "lucide-react";
import { useText } from "../i18n/language";
import "./runs.css";

const ICONS = {
  done: CircleCheck,
  false: CircleMinus,
  failed: CircleX,
  stopped: CircleStop,
  interrupted: CirclePause,
  skipped: CircleSlash,
  running: CirclePlay,
  pending: CircleDashed,
};

/** Of a step, an action or an iteration. */
export type State = keyof typeof ICONS;

export const STATES = Object.keys(ICONS) as State[];

export function StateIcon({ state }: { state: State }) {
  const text = useText();
  const Icon = ICONS[state];
  return <Icon size={13} className={`state-icon ${state}`} role="img" aria-label={text.runs.state[state]} />;
}
