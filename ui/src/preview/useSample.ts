import { useEffect, useRef, useState } from "react";
import { problemsOf } from "../backend/failure";
import type { Sample } from "../generated/api";
import { useProject } from "../project/store";

const PAUSE_MS = 300;

/**
 * Loads rows at once, and again after a pause whenever `load` or the project changes. The last rows stay on show
 * meanwhile, and a reply to anything but the latest request is dropped.
 */
export function useSample(load: () => Promise<Sample>): { sample?: Sample; loading: boolean; reload: () => void } {
  const tree = useProject((state) => state.tree);
  const [reloads, setReloads] = useState(0);
  const [sample, setSample] = useState<Sample>();
  const [loading, setLoading] = useState(true);
  const asked = useRef(false);

  useEffect(() => {
    let current = true;
    setLoading(true);
    const request = async () => {
      asked.current = true;
      const reply = await load().catch((thrown: unknown) => ({ fields: [], rows: [], problems: problemsOf(thrown) }));
      if (!current) return;
      setSample(reply);
      setLoading(false);
    };
    const timer = setTimeout(() => void request(), asked.current ? PAUSE_MS : 0);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [load, tree, reloads]);

  return { sample, loading, reload: () => setReloads((count) => count + 1) };
}
