// Kettle's functions, over the native ones of library.rs. As there, null gives null.
(native) => {
  // A field may have one of these names, and then hides it.
  const { Date, Math, Number, Object, String } = globalThis;
  const DAY = 86400000;
  const isNull = (value) => value === null || value === undefined;
  const strict =
    (work) =>
    (value, ...rest) =>
      isNull(value) ? null : work(value, ...rest);
  const onText = (work) => strict((value, ...rest) => work(String(value), ...rest));
  const onDate = (work) =>
    strict((date, ...rest) => {
      if (!(date instanceof Date) || isNaN(date)) throw new TypeError(`${date} is not a date`);
      return work(date, ...rest);
    });
  const unit = (units, name) => {
    const found = units[String(name).toLowerCase()];
    if (found === undefined) throw new RangeError(`the unit ${name} is not one of ${Object.keys(units).join(", ")}`);
    return found;
  };

  // Wall-clock times, held as dates in UTC, where every day has 24 hours.
  const wall = (date) => new Date(date.getTime() - date.getTimezoneOffset() * 60000);
  const fromWall = (time) => new Date(native.readDate(time.toISOString().slice(0, 23), "yyyy-MM-dd'T'HH:mm:ss.SSS"));
  const days = (date) => Math.floor(wall(date) / DAY);
  const isWorkingDay = (day) => (((day + 3) % 7) + 7) % 7 < 5;
  const addDays = (date, count) => fromWall(new Date(wall(date).getTime() + count * DAY));
  const addMonths = (date, count) => {
    const time = wall(date);
    const day = time.getUTCDate();
    time.setUTCMonth(time.getUTCMonth() + count + 1, 0);
    time.setUTCDate(Math.min(day, time.getUTCDate()));
    return fromWall(time);
  };
  const addWorkingDays = (date, count) => {
    let day = days(date);
    for (let left = Math.abs(count); left > 0; left -= isWorkingDay(day)) day += Math.sign(count);
    return addDays(date, day - days(date));
  };
  // Kettle counts from `to` towards `from`, so the count has no sign.
  const workingDays = (to, span) => {
    let count = 0;
    for (let gone = 0; gone * DAY < Math.abs(span); gone++) count += isWorkingDay(to - gone * Math.sign(span));
    return count;
  };
  const addTime = (size) => (date, count) => new Date(date.getTime() + count * size);
  const dayOfYear = (date) => Number(native.writeDate(date.getTime(), "D"));
  // As Java counts in China and the United States: a week starts on Sunday, and the first holds 1 January.
  const week = (date) => Math.ceil(dayOfYear(addDays(date, 6 - date.getDay())) / 7);
  const padding = (text, filler, size) =>
    String(filler).repeat(Math.max(0, Math.ceil((size - text.length) / String(filler).length)));
  const whole = (pattern, text) => new RegExp(`^(?:${pattern})$`).exec(text);

  // Masks know one language, so another is refused where it would change the text.
  const inLanguage = (mask, language, ...known) => {
    if (isNull(language) || known.includes(String(language).toLowerCase())) return mask;
    throw new RangeError(`the mask ${mask} cannot be used in the language ${language}`);
  };
  const dateMask = (mask = "yyyy/MM/dd HH:mm:ss", language) =>
    /MMM|E|a/.test(mask) ? inLanguage(mask, language, "en") : mask;
  const numberMask = (mask, language) => inLanguage(mask ?? "#,##0.###", language, "en", "zh", "ja", "ko");

  // Rhino hands out Java's strings, which have these.
  const same = (fold) => (text, other) => !isNull(other) && fold(text) === fold(String(other));
  for (const [name, work] of [
    ["equals", same(String)],
    ["equalsIgnoreCase", same((text) => text.toLowerCase())],
    ["contains", (text, part) => text.includes(part)],
  ]) {
    const value = function (other) {
      return work(String(this), other);
    };
    Object.defineProperty(String.prototype, name, { value, configurable: true });
  }

  // A string of Java's, whose `replace` replaces every match, and whose `split` and `replaceAll` take patterns. Only a
  // stored row list and a field's `getString()` are such. Any other is plain, so that `===` and `switch` work on it.
  const javaMethods = {
    toString: (text) => text,
    valueOf: (text) => text,
    toJSON: (text) => text,
    isEmpty: (text) => text === "",
    matches: (text, pattern) => whole(pattern, text) !== null,
    compareTo: (text, other) => (text > String(other)) - (text < String(other)),
    replace: (text, part, by) =>
      javaString(part instanceof RegExp ? text.replace(part, by) : text.replaceAll(String(part), () => by)),
    replaceAll: (text, pattern, by) => javaString(replaceMatches(text, pattern, by)),
    split: (text, pattern, limit = 0) => {
      if (pattern instanceof RegExp) return text.split(pattern);
      const [parts, cuts] = [
        [],
        [...text.matchAll(new RegExp(pattern, "g"))].filter((cut) => cut.index + cut[0].length > 0),
      ];
      let start = 0;
      for (const cut of limit > 0 ? cuts.slice(0, limit - 1) : cuts) {
        parts.push(text.slice(start, cut.index));
        start = cut.index + cut[0].length;
      }
      parts.push(text.slice(start));
      while (limit === 0 && cuts.length > 0 && parts.at(-1) === "") parts.pop();
      return parts.map(javaString);
    },
  };
  for (const name of ["trim", "substring", "toUpperCase", "toLowerCase", "concat"]) {
    javaMethods[name] = (text, ...rest) => javaString(text[name](...rest));
  }
  const javaPrototype = Object.create(String.prototype);
  for (const [name, work] of Object.entries(javaMethods)) {
    const value = function (...rest) {
      return work(this.$text, ...rest);
    };
    Object.defineProperty(javaPrototype, name, { value });
  }
  // `length()` is Java's. Without the call it still counts as a number, as JavaScript's does.
  Object.defineProperty(javaPrototype, "length", {
    get() {
      const size = this.$text.length;
      return Object.assign(() => size, { [Symbol.toPrimitive]: () => size });
    },
  });
  const javaString = (text) => Object.create(javaPrototype, { $text: { value: text } });
  const replaceMatches = (text, pattern, by) => {
    const inJavaScript = (mark, escaped) => (escaped === undefined ? "$&" : escaped === "$" ? "$$" : escaped);
    return text.replace(new RegExp(pattern, "g"), String(by).replace(/\\(.)|\$0/g, inJavaScript));
  };
  const getJobVariable = (name, otherwise) => {
    const value = getVariable(name, otherwise);
    return typeof value === "string" && value.startsWith("[[") ? javaString(value) : value;
  };

  const getVariable = (name, otherwise = null) => native.get(name) ?? otherwise;
  const setVariable = (name, value) => native.set(name, isNull(value) ? "" : String(value));
  const say = (...words) => native.say("", words.join(""));
  const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;" };
  const unescaped = (entity, code) =>
    code
      ? String.fromCodePoint(Number(`0${code}`))
      : (Object.keys(ENTITIES).find((sign) => ENTITIES[sign] === entity) ?? entity);
  return {
    $javaString: javaString,
    CONTINUE_TRANSFORMATION: 0,
    SKIP_TRANSFORMATION: 1,
    ABORT_TRANSFORMATION: -1,
    ERROR_TRANSFORMATION: -2,
    getVariable,
    setVariable,
    getEnvironmentVar: (name) => getVariable(name, ""),
    Alert: say,
    println: say,
    print: say,
    parent_job: { getVariable: getJobVariable, setVariable },
    writeToLog: (...words) => native.say(words.length > 1 ? words[0] : "", String(words.at(-1))),

    str2date: onText((text, mask, language, zone) => new Date(native.readDate(text, dateMask(mask, language), zone))),
    date2str: onDate((date, mask, language, zone) => native.writeDate(date.getTime(), dateMask(mask, language), zone)),
    num2str: strict((number, mask, language) => native.writeNumber(String(number), numberMask(mask, language))),
    str2num: onText((text, mask, language) => Number(native.readNumber(text, numberMask(mask, language)))),

    dateAdd: onDate((date, name, count) => {
      if (isNull(count)) return null;
      const units = {
        y: (date, count) => addMonths(date, 12 * count),
        m: addMonths,
        w: (date, count) => addDays(date, 7 * count),
        d: addDays,
        wd: addWorkingDays,
        hh: addTime(3600000),
        mi: addTime(60000),
        ss: addTime(1000),
      };
      return unit(units, name)(date, Math.trunc(count));
    }),
    dateDiff: onDate((from, to, name) => {
      if (isNull(to)) return null;
      const [span, years] = [wall(to) - wall(from), to.getFullYear() - from.getFullYear()];
      const per = (size) => () => Math.trunc(span / size);
      const units = {
        y: () => years,
        m: () => 12 * years + to.getMonth() - from.getMonth(),
        w: per(7 * DAY),
        d: per(DAY),
        wd: () => workingDays(days(to), span),
        hh: per(3600000),
        mi: per(60000),
        ss: per(1000),
      };
      return unit(units, name)();
    }),
    truncDate: onDate((date, level) => {
      const kept = unit({ 0: 19, 1: 16, 2: 13, 3: 10, 4: 7, 5: 4 }, level);
      return fromWall(new Date(wall(date).toISOString().slice(0, kept) + "0000-01-01T00:00:00.000Z".slice(kept)));
    }),
    year: onDate((date) => date.getFullYear()),
    month: onDate((date) => date.getMonth()),
    quarter: onDate((date) => Math.floor(date.getMonth() / 3) + 1),
    week: onDate(week),
    getDayNumber: onDate((date, name) =>
      unit({ y: dayOfYear(date), m: date.getDate(), w: date.getDay() + 1, wm: Math.ceil(date.getDate() / 7) }, name),
    ),
    isWorkingDay: onDate((date) => isWorkingDay(days(date))),
    getNextWorkingDay: onDate((date) => addWorkingDays(date, 1)),

    substr: onText((text, start, length = text.length) => {
      if (start < 0) throw new RangeError(`substr cannot start at ${start}`);
      return text.substr(Math.round(start), Math.round(length));
    }),
    trim: onText((text) => text.trim()),
    ltrim: onText((text) => text.trimStart()),
    rtrim: onText((text) => text.trimEnd()),
    lpad: onText((text, filler, size) => padding(text, filler, size) + text),
    rpad: onText((text, filler, size) => text + padding(text, filler, size)),
    upper: onText((text) => text.toUpperCase()),
    lower: onText((text) => text.toLowerCase()),
    initCap: onText((text) => text.replace(/(^|\s)\S/g, (start) => start.toUpperCase())),
    replace: onText((text, ...pairs) => {
      for (let at = 0; at + 1 < pairs.length; at += 2) text = replaceMatches(text, pairs[at], pairs[at + 1]);
      return text;
    }),
    indexOf: (text, part, start) => (isNull(text) || isNull(part) ? -1 : String(text).indexOf(part, start)),
    isRegExp: onText((text, ...patterns) => patterns.findIndex((pattern) => whole(pattern, text)) + 1 || -1),
    str2RegExp: onText((text, pattern) => {
      const groups = whole(pattern, text)?.slice(1);
      return groups?.length ? groups.map((group) => group ?? null) : null;
    }),
    fillString: (filler, size) => padding("", filler, size),
    getDigitsOnly: onText((text) => text.replace(/\D/g, "")),
    removeDigits: onText((text) => text.replace(/\d/g, "")),
    removeCRLF: onText((text) => text.replace(/[\r\n]/g, "")),
    escapeXml: onText((text) =>
      text.replace(/[&<>"']|\P{ASCII}/gu, (sign) => ENTITIES[sign] ?? `&#${sign.codePointAt(0)};`),
    ),
    unEscapeXml: onText((text) => text.replace(/&(?:#(\d+|x[\da-f]+)|\w+);/gi, unescaped)),
    protectXMLCDATA: onText((text) => (text ? `<![CDATA[${text}]]>` : text)),
    escapeSQL: onText((text) => text.replaceAll("'", "''")),
    getOcuranceString: (text, pattern) =>
      isNull(text) ? 0 : [...String(text).matchAll(new RegExp(pattern, "g"))].length,
    LuhnCheck: onText((text) => {
      const weighed = [...text]
        .reverse()
        .map((digit, at) => (at % 2 ? 2 * digit - (digit > 4 ? 9 : 0) : Number(digit)));
      return /^\d+$/.test(text) && weighed.reduce((sum, digit) => sum + digit) % 10 === 0;
    }),
    isNum: onText((text) => !isNaN(text)),
    isDate: strict((value) => value instanceof Date && !isNaN(value)),
    isEmpty: (value) => isNull(value) || (value.$text ?? value) === "",
    decode: strict((value, ...pairs) => {
      const at = pairs.findIndex(
        (other, place) => place % 2 === 0 && place + 1 < pairs.length && other === (value.$text ?? value),
      );
      return at >= 0 ? pairs[at + 1] : pairs.length % 2 === 1 ? pairs.at(-1) : value;
    }),
    abs: strict(Math.abs),
    ceil: strict(Math.ceil),
    floor: strict(Math.floor),
    trunc: strict(Math.floor),
  };
};
