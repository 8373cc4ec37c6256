import { useEffect, useRef, useState } from "react";
import type { Problem } from "../generated/api";
import { useProject } from "../project/store";
import { problemsOf } from "./failure";

const PAUSE_MS = 300;

/**
 * Asks at once, and again after a pause whenever `load` or the project changes. The last answer stays on show
 * meanwhile, and a reply to anything but the latest request is dropped.
 */
export function useAnswer<T>(load: () => Promise<T>) {
  const tree = useProject((state) => state.tree);
  const [reloads, setReloads] = useState(0);
  const [reply, setReply] = useState<{ answer?: T; failure?: Problem[] }>({});
  const [loading, setLoading] = useState(true);
  const asked = useRef(false);

  useEffect(() => {
    let current = true;
    setLoading(true);
    const request = async () => {
      asked.current = true;
      const latest = await load().then(
        (answer) => ({ answer }),
        (thrown: unknown) => ({ failure: problemsOf(thrown) }),
      );
      if (!current) return;
      setReply(latest);
      setLoading(false);
    };
    const timer = setTimeout(() => void request(), asked.current ? PAUSE_MS : 0);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [load, tree, reloads]);

  return { ...reply, loading, reload: () => setReloads((count) => count + 1) };
}
