// Kettle's functions, over the native ones of library.rs. As there, null gives null.
(native) => {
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
  const workingDays = (from, to) => {
    let count = 0;
    for (let day = Math.min(from, to); day < Math.max(from, to); day++) count += isWorkingDay(day);
    return Math.sign(to - from) * count;
  };
  const addTime = (size) => (date, count) => new Date(date.getTime() + count * size);
  const dayOfYear = (date) => Number(native.writeDate(date.getTime(), "D"));
  const week = (date) => Math.ceil(dayOfYear(addDays(date, 3 - ((date.getDay() + 6) % 7))) / 7);
  const padding = (text, filler, size) => String(filler).repeat(Math.max(0, size - text.length));

  // Rhino hands out Java's strings, which have these.
  for (const [name, fold] of [
    ["equals", String],
    ["equalsIgnoreCase", (text) => String(text).toLowerCase()],
  ]) {
    const value = function (other) {
      return !isNull(other) && fold(this) === fold(other);
    };
    Object.defineProperty(String.prototype, name, { value });
  }

  const getVariable = (name, otherwise = null) => native.get(name) ?? otherwise;
  const setVariable = (name, value) => native.set(name, isNull(value) ? "" : String(value));
  return {
    CONTINUE_TRANSFORMATION: 0,
    SKIP_TRANSFORMATION: 1,
    ABORT_TRANSFORMATION: -1,
    ERROR_TRANSFORMATION: -2,
    getVariable,
    setVariable,
    parent_job: { getVariable, setVariable },
    writeToLog: (...words) => native.say(words.length > 1 ? words[0] : "", String(words.at(-1))),

    str2date: onText((text, mask = "yyyy/MM/dd HH:mm:ss") => new Date(native.readDate(text, mask))),
    date2str: onDate((date, mask = "yyyy/MM/dd HH:mm:ss") => native.writeDate(date.getTime(), mask)),
    num2str: strict((number, mask) => native.writeNumber(String(number), mask ?? "#,##0.###")),
    str2num: onText((text, mask) => Number(native.readNumber(text, mask ?? "#,##0.###"))),

    dateAdd: onDate((date, name, count) => {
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
      const whole = (size) => () => Math.trunc(span / size);
      const units = {
        y: () => years,
        m: () => 12 * years + to.getMonth() - from.getMonth(),
        w: whole(7 * DAY),
        d: whole(DAY),
        wd: () => workingDays(days(from), days(to)),
        hh: whole(3600000),
        mi: whole(60000),
        ss: whole(1000),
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

    substr: onText((text, start, length) => text.slice(start, length === undefined ? undefined : start + length)),
    trim: onText((text) => text.trim()),
    ltrim: onText((text) => text.trimStart()),
    rtrim: onText((text) => text.trimEnd()),
    lpad: onText((text, filler, size) => padding(text, filler, size) + text),
    rpad: onText((text, filler, size) => text + padding(text, filler, size)),
    upper: onText((text) => text.toUpperCase()),
    lower: onText((text) => text.toLowerCase()),
    initCap: onText((text) => text.replace(/(^|\s)\S/g, (start) => start.toUpperCase())),
    replace: onText((text, ...pairs) => {
      for (let at = 0; at + 1 < pairs.length; at += 2) text = text.replace(new RegExp(pairs[at], "g"), pairs[at + 1]);
      return text;
    }),
    indexOf: onText((text, part, start) => text.indexOf(part, start)),
    fillString: (filler, size) => padding("", filler, size),
    getDigitsOnly: onText((text) => text.replace(/\D/g, "")),
    removeDigits: onText((text) => text.replace(/\d/g, "")),
    removeCRLF: onText((text) => text.replace(/[\r\n]/g, "")),
    isNum: onText((text) => text.trim() !== "" && !isNaN(text)),
    isDate: strict((value) => value instanceof Date && !isNaN(value)),
    isEmpty: (value) => isNull(value) || value === "",
    decode: (value, ...pairs) => {
      const at = pairs.findIndex((other, place) => place % 2 === 0 && place + 1 < pairs.length && other === value);
      return at >= 0 ? pairs[at + 1] : pairs.length % 2 === 1 ? pairs.at(-1) : value;
    },
    abs: strict(Math.abs),
    ceil: strict(Math.ceil),
    floor: strict(Math.floor),
    trunc: strict(Math.trunc),
  };
};
