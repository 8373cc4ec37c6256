import type { Kind } from "../document/drawing";

const EXTENSION = /\.(pipeline|workflow)\.yaml$/;

export function kindOf(path: string): Kind {
  return path.endsWith(".workflow.yaml") ? "workflow" : "pipeline";
}

/** The last part of a path, which for a project's own folder may be a Windows one. */
export function baseName(path: string): string {
  return path.replace(/^.*[/\\]/, "");
}

export function withoutExtension(path: string): string {
  return path.replace(EXTENSION, "");
}

export function documentName(path: string): string {
  return withoutExtension(baseName(path));
}

export function folderOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0));
}

export function documentPath(name: string, kind: Kind): string {
  return `${withoutExtension(name.trim())}.${kind}.yaml`;
}
