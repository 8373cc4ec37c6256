// What a script needs to see its row whole, to skip it, or to give further ones. Each field has a name, a variable and
// Kettle's kind, and `put` takes a value for each of `outputs`.
({ inputs, taken, outputs }, put, skipRow, currentRow, rowsRead, wrap) => {
  const { Array, Object, String } = globalThis;
  const placeOf = (fields, name) => fields.findIndex((field) => field.name === name);
  const all = [...inputs, ...outputs.filter(({ name }) => placeOf(inputs, name) < 0)];
  const valueMeta = ({ name, kind }) => ({
    getName: () => name,
    getTypeDesc: () => kind,
    isNumeric: () => ["Number", "Integer", "BigNumber"].includes(kind),
    ...Object.fromEntries(
      ["String", "Number", "Integer", "Date", "Boolean"].map((own) => [`is${own}`, () => kind === own]),
    ),
  });
  const meta = (fields) => {
    const indexOfValue = (sought) =>
      fields.findIndex(
        ({ name, variable }) => variable === sought || name.toLowerCase() === String(sought).toLowerCase(),
      );
    return {
      size: () => fields.length,
      indexOfValue,
      getFieldNames: () => fields.map(({ name }) => name),
      getValueMeta: (at) => valueMeta(fields[at]),
    };
  };
  const [rowMeta, outputMeta] = [meta(inputs), meta(all)];
  const places = outputs.map(({ name }) => placeOf(all, name));
  const isSame = (one, other) => Object.is(one, other) || String(one) === String(other);

  const putRow = (values) => {
    const isList = Array.isArray(values);
    const changed = isList
      ? currentRow().flatMap((value, at) =>
          places.includes(at) || isSame(value, values[at]) ? [] : inputs[at].variable,
        )
      : Object.keys(values).filter((name) => !outputs.some(({ variable }) => variable === name));
    if (changed.length > 0) throw new RangeError(`putRow sets ${changed.join(", ")}, which is not listed under fields`);
    put(...outputs.map(({ variable }, at) => values[isList ? places[at] : variable]));
  };
  const createRowCopy = (size = all.length) => {
    const row = currentRow();
    return Array.from({ length: size }, (_, at) => row[at] ?? null);
  };
  const getProcessCount = (kind) => {
    if (String(kind).toLowerCase() !== "r") throw new RangeError("only the rows read, r, are counted");
    return rowsRead();
  };
  return {
    putRow,
    skipRow,
    createRowCopy,
    getProcessCount,
    rowMeta,
    getInputRowMeta: () => rowMeta,
    getOutputRowMeta: () => outputMeta,
    $take: wrap ? () => wrap(taken, currentRow()) : currentRow,
  };
};
