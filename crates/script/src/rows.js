// What a script needs to skip its row, or to give further ones. `put` takes a value for each declared field.
(inputs, outputs, put, skipRow, currentRow) => {
  const all = [...new Set([...inputs, ...outputs])];
  const meta = (names) => () => ({
    size: () => names.length,
    indexOfValue: (name) => names.indexOf(name),
    getFieldNames: () => [...names],
  });
  const isSame = (one, other) => Object.is(one, other) || String(one) === String(other);

  const putRow = (values) => {
    const isList = Array.isArray(values);
    const changed = isList
      ? currentRow().flatMap((value, at) =>
          outputs.includes(inputs[at]) || isSame(value, values[at]) ? [] : inputs[at],
        )
      : Object.keys(values).filter((name) => !outputs.includes(name));
    if (changed.length > 0) throw new RangeError(`putRow sets ${changed.join(", ")}, which is not listed under fields`);
    put(...outputs.map((name) => values[isList ? all.indexOf(name) : name]));
  };
  const createRowCopy = (size = all.length) => {
    const row = currentRow();
    return Array.from({ length: size }, (_, at) => row[at] ?? null);
  };
  return { putRow, skipRow, createRowCopy, getInputRowMeta: meta(inputs), getOutputRowMeta: meta(all) };
};
