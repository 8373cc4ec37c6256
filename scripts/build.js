// The optimised command line and desktop app. Both carry the designer inside them.
import { build, buildDesigner } from "./toolchain.js";

buildDesigner();
console.error(["Built:", build("samovar", "release"), build("samovar-desktop", "release")].join("\n  "));
