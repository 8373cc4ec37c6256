// Fields as the objects of Kettle's compatibility mode. Most methods change the object, and return it.
(native, kettle) => {
  const { Date, Math, Number, Object, String } = globalThis;
  const { $javaString: javaString, dateAdd, truncDate, lpad, rpad, initCap } = kettle;
  const DATE_MASK = "yyyy/MM/dd HH:mm:ss.SSS";
  const KINDS = ["None", "Number", "String", "Date", "Boolean", "Integer", "BigNumber", "Serializable", "Binary"];
  const marks = (point, group, currency) => `${point || "."}${group || ","}${currency ?? ""}`;
  const kindOf = (value) =>
    value instanceof Date
      ? "Date"
      : ({ number: "Number", bigint: "Integer", boolean: "Boolean" }[typeof value] ?? "String");

  // As Java writes a double.
  const spelled = (number) => {
    const isPlain = number === 0 || (Math.abs(number) >= 1e-3 && Math.abs(number) < 1e7) || !Number.isFinite(number);
    const [digits, exponent] = (isPlain ? String(number) : number.toExponential()).split(/e\+?/);
    return (/^-?\d+$/.test(digits) ? `${digits}.0` : digits) + (exponent ? `E${exponent}` : "");
  };
  const asNumber = (raw) => (typeof raw === "string" ? Number(raw) || 0 : Number(raw));
  const conversions = {
    String: (raw, kind) => {
      if (kind === "Date") return native.writeDate(raw.getTime(), DATE_MASK);
      if (kind === "Boolean") return raw ? "Y" : "N";
      return kind === "Number" && typeof raw === "number" ? spelled(raw) : String(raw);
    },
    Number: asNumber,
    BigNumber: (raw, kind) => (kind === "Date" || kind === "Boolean" ? Number(raw) : raw),
    Integer: (raw, kind) => (kind === "String" && !/^[-+]?\d+$/.test(raw) ? 0 : Math.round(asNumber(raw))),
    Boolean: (raw, kind) => (kind === "String" ? /^(y|yes|true)$/i.test(raw) : Number(raw) !== 0),
    Date: (raw, kind) => new Date(kind === "String" ? native.readDate(raw, DATE_MASK) : Number(raw)),
  };

  class Value {
    constructor(name, kind, raw) {
      Object.assign(this, { name, kind, raw });
    }
    $as(kind) {
      return this.raw === null || kind === this.kind
        ? this.raw
        : (conversions[kind]?.(this.raw, this.kind) ?? this.raw);
    }
    $become(kind, raw) {
      return Object.assign(this, { kind, raw: raw ?? null });
    }
    setValue(value) {
      if (value instanceof Value) this.$become(value.kind, value.raw);
      else if (value === null || value === undefined) this.setNull();
      else this.$become(kindOf(value), kindOf(value) === "String" ? String(value) : value);
    }
    setNull(isNull = true) {
      if (isNull) this.raw = null;
    }
    setType(type) {
      this.$become(KINDS[type], this.$as(KINDS[type]));
    }
    Clone() {
      return new Value(this.name, this.kind, this.raw);
    }
    getString() {
      return this.raw === null ? null : javaString(this.$as("String"));
    }
    getNumber() {
      return Number(this.$as("Number"));
    }
    getInteger() {
      return this.$as("Integer") ?? 0;
    }
    getBoolean() {
      return this.$as("Boolean") ?? false;
    }
    getDate() {
      return this.raw === null ? null : new Date(this.$as("Date").getTime());
    }
    toString() {
      return this.$as("String") ?? "";
    }
    isNull() {
      return this.raw === null;
    }
    isEmpty() {
      return this.raw === null || this.raw === "";
    }
    compare(other) {
      const given = other instanceof Value ? other : new Value("", kindOf(other), other);
      if (this.isEmpty() || given.isEmpty()) return given.isEmpty() - this.isEmpty();
      const key = (value) =>
        this.kind === "String" ? value.$as("String").toLowerCase() : Number(value.$as(this.kind));
      return (key(this) > key(given)) - (key(this) < key(given));
    }
    equals(other) {
      return other instanceof Value && this.compare(other) === 0;
    }
    isEqualTo(other) {
      return this.compare(other) === 0;
    }
    nvl(other) {
      if (this.raw === null) this.setValue(other);
      return this;
    }
    sysdate() {
      return this.$become("Date", new Date());
    }
    plus(other) {
      return this.kind === "String" ? this.$join(other) : this.$add(other);
    }
    trunc(level) {
      return this.kind === "Date" ? this.$become("Date", truncDate(this.raw, level)) : this.$cut(level);
    }
  }

  const define = (name, value) => Object.defineProperty(Value.prototype, name, { value });
  const getters = {
    getName: (value) => javaString(value.name),
    getType: (value) => KINDS.indexOf(value.kind),
    getTypeDesc: (value) => javaString(value.kind),
    getBigNumber: (value) => value.$as("BigNumber"),
    getBytes: (value) => value.raw,
    getStringLength: (value) => value.toString().length,
    isNumeric: (value) => ["Number", "Integer", "BigNumber"].includes(value.kind),
    ...Object.fromEntries(KINDS.map((kind) => [`is${kind}`, (value) => value.kind === kind])),
  };
  for (const [name, get] of Object.entries(getters)) {
    define(name, function () {
      return get(this);
    });
  }

  // Each takes the value as `from`, and leaves it as `to`. Without `to` a whole number stays whole. NULL stays NULL.
  const changing = (from, to, methods) => {
    for (const [name, work] of Object.entries(methods)) {
      define(name, function (...given) {
        const kind = to ?? (this.kind === "Integer" ? "Integer" : "Number");
        const plain = (other) => (other instanceof Value ? other.$as(to ? other.kind : kind) : other);
        const raw = this.raw === null ? null : work(this.$as(from), ...given.map(plain));
        return this.$become(kind, kind === "Integer" && raw !== null ? Math.trunc(raw) : raw);
      });
    }
  };
  const padded = (pad) => (text, first, second) => {
    const [filler, size] = second === undefined ? [" ", first] : [first, second];
    return pad(text, filler, size).slice(0, size);
  };
  changing("String", "String", {
    $join: (text, other) => text + (other ?? ""),
    trim: (text) => text.trim(),
    ltrim: (text) => text.trimStart(),
    rtrim: (text) => text.trimEnd(),
    upper: (text) => text.toUpperCase(),
    lower: (text) => text.toLowerCase(),
    initcap: initCap,
    substr: (text, from, to = -1) => (from < 0 ? text : text.substring(from, to < 0 ? undefined : to)),
    leftstr: (text, size) => (text ? text.slice(0, size) : null),
    rightstr: (text, size) => (text ? text.slice(Math.max(0, text.length - size)) : null),
    replace: (text, part, by) => (part ? text.replaceAll(String(part), () => by ?? "") : text),
    lpad: padded(lpad),
    rpad: padded(rpad),
  });
  changing("String", "Number", {
    length: (text) => text.length,
    str2num: (text, mask, ...signs) => Number(native.readNumber(text, mask || "#,##0.###", marks(...signs))),
  });
  changing("String", "Boolean", { startsWith: (text, part) => text.startsWith(part) });
  changing("String", "Date", { str2dat: (text, mask) => new Date(native.readDate(text, mask)) });
  changing("Number", "String", {
    num2str: (number, mask, ...signs) => native.writeNumber(number, mask || "#,##0.###", marks(...signs)),
  });
  changing("Number", "Date", { num2dat: (number) => new Date(number) });
  changing("Number", undefined, {
    $add: (number, other) => number + other,
    $cut: (number, places = 0) => Math.floor(number * 10 ** places) / 10 ** places,
    minus: (number, other) => number - other,
    multiply: (number, other) => number * other,
    divide: (number, other) => number / other,
    abs: Math.abs,
    sign: Math.sign,
  });
  changing("Number", "Number", {
    mod: (number, other) => number % other,
    round: (number, places = 0) => Math.round(number * 10 ** places) / 10 ** places,
    power: Math.pow,
    ...Object.fromEntries(
      "ceil floor sqrt exp log sin cos tan asin acos atan".split(" ").map((name) => [name, Math[name]]),
    ),
  });
  changing("Date", "String", { dat2str: (date, mask) => native.writeDate(date.getTime(), mask) });
  changing("Date", "Integer", { dat2num: (date) => date.getTime() });
  const firstDay = (date) => dateAdd(date, "d", 1 - date.getDate());
  changing("Date", "Date", {
    add_days: (date, count) => dateAdd(date, "d", count),
    add_months: (date, count) => dateAdd(date, "m", count),
    first_day: firstDay,
    last_day: (date) => dateAdd(dateAdd(firstDay(date), "m", 1), "d", -1),
  });

  // A row of them, from the fields' names, kinds and values.
  return (fields, values) => {
    const row = values.map((value, at) => new Value(fields[at].name, fields[at].kind, value));
    const searchValueIndex = (name) =>
      row.findIndex((value) => value.name.toLowerCase() === String(name).toLowerCase());
    const searchValue = (name) => row[searchValueIndex(name)] ?? null;
    return Object.assign(row, { size: () => row.length, getValue: (at) => row[at], searchValue, searchValueIndex });
  };
};
