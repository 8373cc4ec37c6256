// Settings that name another action of the workflow.

import { lookUp, withKey } from "../backend/records";
import { currentStepType } from "../catalog/store";
import type { Schema } from "../form/schema";
import type { Step } from "./drawing";

/** The step, after the actions among the keys of `names` have been renamed. */
export function followingActions(step: Step, names: ReadonlyMap<string, string>): Step {
  const { properties = {} } = (currentStepType(step.type)?.schema ?? {}) as Schema;
  return Object.entries(step.settings).reduce((changed, [key, value]) => {
    if (lookUp(properties, key)?.format !== "action" || typeof value !== "string") return changed;
    const renamed = [...names].find(([old]) => old.toLowerCase() === value.toLowerCase())?.[1];
    return renamed === undefined ? changed : { ...changed, settings: withKey(changed.settings, key, renamed) };
  }, step);
}
