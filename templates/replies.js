// Reads what a student typed, by the rules of tdexam/grading/replies.py.
const replyReader = (() => {
  const { ratio, add, subtract, multiply, divide, negate, size, compare, tenTo, places } = exactly;
  const PLAIN = { '"': "“”„‟«»″", "'": "‘’‚‛′´`", "-": "‐‑‒–—―−", "*": "×·⋅∙∗", "/": "÷⁄∕", ".": "٫。", ",": "٬、", "%": "٪" };
  const ARROWS = { "↑": "up", "↓": "down", "←": "left", "→": "right", "<-": "left", "->": "right" };
  const NUMBER = /^([-+]?) *([\d.,][\d.,' ]*?) *(?:(?:[eᴇ⏨]|[*x] *10 *(?:\^|\*\*)) *\(?([-+]?\d\d?)\)?)? *(%?)$/;
  const MIXED = /^([-+]?) *(?:(\d+)[ _]+(\d+)\/(\d+)|\((\d+) \+ (\d+)\/(\d+)\))$/;
  const GROUPED = /^([1-9]\d{0,2}([., '])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d*))?$/;
  const LONGEST = 500;

  const plainSigns = (text) =>
    Object.entries(PLAIN).reduce((each, [sign, others]) => each.replace(RegExp(`[${others}]`, "g"), sign), text);

  // Every script's digits are in runs of ten.
  function plainDigit(digit) {
    let before = 0;
    while (/\p{Nd}/u.test(String.fromCodePoint(digit.codePointAt(0) - before - 1))) before++;
    return before % 10;
  }

  function keyboard(typed) {
    const text = typed
      .replace(/\p{Cf}/gu, "")
      .replace(/\s/g, " ")
      .replace(/[⁺⁻]?[⁰¹²³⁴-⁹]+/g, "^$&")
      .replace(/(\d)·(?!10 *\^)(?=\d)/g, "$1.")
      .replace(/(\d+) ?([¼-¾⅐-⅞])/g, "($1 + $2)");
    return plainSigns(plainSigns(text).normalize("NFKC"))
      .replace(/-+>|[→⟶⇒⟹]/g, "->")
      .replace(/[≤⩽≥⩾≠]/g, "!")
      .replace(/\p{Nd}/gu, plainDigit)
      .replace(/^[ '"$]+|[ '"$]+$/g, "");
  }

  // "0.53" from "V(A) = 0.5 + 0.03 = 0.53". Several statements are left as they are.
  function lastValue(text) {
    const before = text.split(/<-|->|←|[=≈≃≅~:]+/).map((piece) => piece.trim());
    const last = before.pop();
    const bare = before.map((piece) => piece.replace(/\([^()]*\)|\[[^[\]]*\]/g, ""));
    if (bare.some((piece) => /[;<>!±]|,(?!\d)|\b(?:or|and|not)\b/.test(piece))) return text;
    if (text.includes(":") && !/^[\p{L}_]/u.test(before[0])) return text;
    const [[earlier], [later]] = [readings(before.at(-1) ?? ""), readings(last)];
    if (!earlier || !later) return last;
    const half = divide(tenTo(-(places(later) ?? 3)), ratio(2n));
    return compare(size(subtract(earlier, later)), half) <= 0 ? last : text;
  }

  const decimal = (whole, part = "") => multiply(ratio(BigInt(whole + part)), tenTo(-part.length));
  const signed = (sign, numbers) => (sign === "-" ? numbers.map(negate) : numbers);

  // "1,234" has two readings, and the decimal one comes first.
  function decimals(digits) {
    const [plain, grouped] = [/^(\d*)(?:[.,] ?(\d*))?$/.exec(digits), GROUPED.exec(digits)];
    return [
      ...(plain && (plain[1] || plain[2]) ? [decimal(plain[1], plain[2])] : []),
      ...(grouped ? [decimal(grouped[1].replaceAll(grouped[2], ""), grouped[3])] : []),
    ];
  }

  function readings(typed) {
    const text = typed.trim();
    let found;
    if ((found = NUMBER.exec(text))) {
      const scale = tenTo(Number(found[3] ?? 0) - 2 * found[4].length);
      return signed(found[1], decimals(found[2]).map((each) => multiply(each, scale)));
    }
    if ((found = MIXED.exec(text))) {
      const [whole, top, bottom] = found.slice(2).filter(Boolean).map(BigInt);
      return top < bottom ? signed(found[1], [ratio(whole * bottom + top, bottom)]) : [];
    }
    if ((found = /^([-+]?) *\(([^()]*)\)$/.exec(text))) return signed(found[1], readings(found[2]));
    const sides = text.split("/");
    if (sides.length !== 2) return [];
    const [tops, bottoms] = sides.map(readings);
    return tops.flatMap((top) => bottoms.filter(([each]) => each).map((bottom) => divide(top, bottom)));
  }

  // 2/3 for "0.666...".
  function recurring(text) {
    const endless = /^([-+]?) *(\d*)[.,](\d+)(?: *\.){2,}$/.exec(text);
    const [, head, period] = (endless && /^(\d*?)(\d+?)\2+$/.exec(endless[3])) ?? [];
    if (!period) return [];
    const tail = ratio(BigInt(period), 10n ** BigInt(period.length) - 1n);
    return signed(endless[1], [add(decimal(`0${endless[2]}`, head), multiply(tail, tenTo(-head.length)))]);
  }

  // The key settles only whether a comma groups thousands, and whether digits recur.
  function number(typed, key) {
    if (typed.length > LONGEST) return undefined;
    const text = lastValue(keyboard(typed).toLowerCase());
    const plain = readings(text);
    const found = [...recurring(text), ...(plain.length ? plain : readings(text.replace(/[.; ]+$/, "")))];
    const gap = (each) => size(subtract(each, key));
    return (/,|\.\.|…/.test(typed) ? found.sort((a, b) => compare(gap(a), gap(b))) : found)[0];
  }

  const spelling = (word) =>
    keyboard(word).toLowerCase().replaceAll("λ", "lambda").replace(/[^\p{L}\p{N}]/gu, "") || word;

  // Those of the known words that were typed.
  function words(typed, known) {
    function find(piece) {
      const alike = known.filter((word) => spelling(word) === spelling(piece));
      return known.includes(piece.trim()) ? piece.trim() : alike.length === 1 && alike[0];
    }
    const isArrows = /^(?:[↑↓←→ ,;/]|<-|->)+$/.test(typed);
    const text = isArrows ? typed.replace(/[↑↓←→]|<-|->/g, (arrow) => `,${ARROWS[arrow]},`) : typed;
    const last = lastValue(keyboard(text));
    return [[text], [last], last.split(/[,;&/+]|\band\b/), last.split(" ")]
      .map((pieces) => pieces.filter((piece) => piece.trim()).map(find))
      .find((found) => found.length && found.every(Boolean));
  }

  // A dash says that there is no reply.
  const isBlank = (typed) => /^[\s-]*$/.test(plainSigns(typed));

  return { number, words, isBlank };
})();
