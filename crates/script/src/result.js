// `previous_result`. Its rows are Java's list as Rhino shows it: with size() and get(), and as text `[[a], [b]]`.
(json) => {
  const { fields, rows, failed } = JSON.parse(json);
  const list = (items, text) =>
    Object.defineProperties(items, {
      size: { value: () => items.length },
      isEmpty: { value: () => items.length === 0 },
      toString: { value: text },
      get: {
        value(index) {
          if (!(index in items)) throw new RangeError(`index ${index} is not below the size ${items.length}`);
          return items[index];
        },
      },
    });

  const row = (cells) => {
    const getter =
      (convert) =>
      (field, otherwise = null) => {
        const at =
          typeof field === "number"
            ? field
            : fields.findIndex((name) => name.toLowerCase() === String(field).toLowerCase());
        if (!(at in cells)) throw new RangeError(`there is no field ${field}; the fields are: ${fields.join(", ")}`);
        return cells[at] === null ? otherwise : convert(cells[at]);
      };
    const whole = (text) =>
      /^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text)) ? BigInt(text) : Math.round(text);
    return {
      size: () => cells.length,
      getData: () => [...cells],
      getString: getter(String),
      getInteger: getter(whole),
      getNumber: getter(Number),
      getBoolean: getter((text) => text === "true"),
      getDate: getter((text) => new Date(text.length > 10 ? text.replace(" ", "T") : `${text}T00:00`)),
      toString: () => cells.map((cell) => `[${cell}]`).join(", "),
    };
  };

  const all = rows.map(row);
  list(all, () => `[${all.join(", ")}]`);
  return { getRows: () => all, getResult: () => !failed, getNrErrors: () => Number(failed) };
};
