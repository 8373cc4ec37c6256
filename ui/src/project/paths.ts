const EXTENSION = ".pipeline.yaml";

export function documentName(path: string): string {
  return withoutExtension(path.slice(path.lastIndexOf("/") + 1));
}

export function folderOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0));
}

export function documentPath(name: string): string {
  return withoutExtension(name.trim()) + EXTENSION;
}

function withoutExtension(path: string): string {
  return path.endsWith(EXTENSION) ? path.slice(0, -EXTENSION.length) : path;
}
