// Rhino's `RegExp.$1` to `RegExp.$9`: the groups of the last match. Every method that matches goes through `exec`.
() => {
  const { exec } = RegExp.prototype;
  let last = [];
  RegExp.prototype.exec = function (text) {
    const match = exec.call(this, text);
    last = match ?? last;
    return match;
  };
  for (let group = 1; group <= 9; group++) Object.defineProperty(RegExp, `$${group}`, { get: () => last[group] ?? "" });
};
