import "./theme/tokens.css";
import "./theme/base.css";
import "./controls/controls.css";

import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { adoptToken } from "./backend/browser";
import { loadProject } from "./project/projects";
import { App } from "./shell/App";
import { attachToWindow } from "./shell/window";
import { followTheme } from "./theme/choice";

adoptToken();
followTheme();
attachToWindow();
void loadProject();

const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <StrictMode>
      <App />
    </StrictMode>,
  );
}
