import type { Command } from "../shell/command";

export const canvasCommands: Command[] = [];
