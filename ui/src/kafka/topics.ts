/** What may follow the last comma of a list of topics, each with the list before it. */
export function completedTopics(typed: string, topics: string[]): string[] {
  const before = /^.*,\s*/.exec(typed)?.[0] ?? "";
  const listed = before.split(",").map((topic) => topic.trim());
  return topics.filter((topic) => !listed.includes(topic)).map((topic) => before + topic);
}
