/** Text from the catalog, where `backticks` mark code. Nothing else in it has a meaning. */
export function Prose({ text }: { text: string }) {
  return text.split(/`([^`]+)`/).map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      <code key={index} className="prose-code">
        {piece}
      </code>
    ),
  );
}

export function Hint({ text }: { text: string | undefined }) {
  if (!text) return null;
  return (
    <p className="hint">
      <Prose text={text} />
    </p>
  );
}
