// The practice page's behaviour. It solves nothing: it compares a reply with stored keys.
"use strict";
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const data = JSON.parse(one("#data").textContent);
const say = (name) => one(`#say-${name}`).innerHTML;

// Progress

const STORE = `tdexam ${data.code}`;
const state = { view: "", problems: {}, known: [] };

function withStorage(action) {
  try {
    action(localStorage);
  } catch {
    // Storage is refused in some private windows. The page carries on from memory.
    one("#saved").hidden = true;
    one("#not-saved").hidden = false;
  }
}
const save = () => withStorage((storage) => storage.setItem(STORE, JSON.stringify(state)));
withStorage((storage) => Object.assign(state, JSON.parse(storage.getItem(STORE))));

const freshAttempt = () => ({ replies: {}, checked: {}, forecast: "", steps: 0, helped: false });
const progressOf = (index) =>
  (state.problems[index] ??= { variant: 0, solved: [], attempt: freshAttempt() });

function showProgress() {
  for (const group of all(".group")) {
    let solved = 0;
    let total = 0;
    for (const link of all("a", group)) {
      const index = link.textContent - 1;
      const count = progressOf(index).solved.length;
      link.classList.toggle("solved", count > 0);
      solved += count;
      total += data.keys[index].length;
    }
    Object.assign(one("progress", group), { max: total, value: solved, title: `${solved}/${total}` });
  }
}

// Replies. A number is a pair of BigInts, top and bottom, so an interval's ends are exact.

function readDecimal(text) {
  const found = /^([+-]?)(\d*)(?:[.,](\d*))?(?:e([+-]?\d\d?))?$/i.exec(text);
  const digits = found && found[2] + (found[3] ?? "");
  if (!digits) return null;
  const shift = Number(found[4] ?? 0) - (found[3] ?? "").length;
  const scale = 10n ** BigInt(Math.abs(shift));
  const top = BigInt(found[1] + digits);
  return shift < 0 ? [top, scale] : [top * scale, 1n];
}

function readNumber(typed) {
  // A space between digits may only group thousands: "1 1/2" is not eleven halves.
  const text = typed
    .replace(/[−–—‐‑]/g, "-")
    .replace(/\s+/g, " ")
    .replace(/(\d) (?=\d{3}(?![\d/]))/g, "$1");
  if (/\d \d/.test(text)) return null;
  const sides = text.replaceAll(" ", "").split("/").map(readDecimal);
  const [top, bottom = [1n, 1n]] = sides;
  if (sides.length > 2 || sides.includes(null) || bottom[0] === 0n) return null;
  const sign = bottom[0] < 0n ? -1n : 1n;
  return [sign * top[0] * bottom[1], sign * top[1] * bottom[0]];
}

const atMost = (a, b) => a[0] * b[1] <= b[0] * a[1];

function matcher(input, reply) {
  if (input.classList.contains("number")) {
    // As in grading, the comma of "1,250" may be a decimal point or may group thousands.
    const isGrouped = /^\D*[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(reply[0]);
    const texts = isGrouped ? [reply[0], reply[0].replaceAll(",", "")] : reply;
    const numbers = texts.map(readNumber).filter(Boolean);
    const isBetween = ([low, high]) => numbers.some((x) => atMost(low, x) && atMost(x, high));
    return numbers.length > 0 && ((match) => isBetween(match.between.map(readNumber)));
  }
  const spelling = (words) =>
    input.type === "text"
      ? words.flatMap((word) => word.toLowerCase().split(/\s*[,;]\s*/))
      : [...words];
  const asSet = (words) => JSON.stringify(spelling(words).sort());
  return (match) => asSet(match.picked) === asSet(reply);
}

function judge(key, input, reply) {
  if (!reply.length) return ["unsure", say("blank")];
  const fits = matcher(input, reply);
  if (!fits) return ["unsure", say("unreadable")];
  if (key.right.some(fits)) return ["right", say("right")];
  const causes = new Set(key.wrong.flatMap(([match, remarks]) => (fits(match) ? remarks : [])));
  const named = [...causes].map((cause) => data.remarks[cause]).join(` ${data.or} `);
  if (named) return ["wrong", `${say("likely")} ${named}`];
  return ["wrong", say(key.near.some(fits) ? "near" : "wrong")];
}

const replyIn = (part) =>
  all("input", part).flatMap((input) => {
    if (input.type === "text") return input.value.trim() || [];
    return input.checked ? input.value : [];
  });

// Problems

function setUpProblem(problem, index) {
  const progress = progressOf(index);
  const variants = all(".variant", problem);
  const variant = () => variants[progress.variant];
  const parts = () => all(".part", variant());
  const steps = () => all(".step", variant());

  function showVerdict(part) {
    const position = part.dataset.part;
    const key = data.keys[index][progress.variant][position];
    const { checked } = progress.attempt;
    const [kind, words] = checked[position] ? judge(key, one("input", part), replyIn(part)) : ["", ""];
    const verdict = one(`#v${index + 1}-${progress.variant + 1}-${position}`);
    part.dataset.verdict = verdict.dataset.verdict = kind;
    // Rewriting the same words would make a screen reader repeat them.
    if (verdict.innerHTML !== words) verdict.innerHTML = words;
    for (const input of all("input", part)) input.setAttribute("aria-invalid", kind === "wrong");
    return kind === "right";
  }

  function update() {
    const { attempt, solved } = progress;
    const isSolved = parts().map(showVerdict).every(Boolean);
    // Reading the working after getting everything right is not help.
    if (!isSolved && attempt.steps) attempt.helped = true;
    if (isSolved && !attempt.helped && !solved.includes(progress.variant)) solved.push(progress.variant);
    const result = isSolved ? say(attempt.helped ? "helped" : "solved") : "";
    if (one(".result", variant()).innerHTML !== result) one(".result", variant()).innerHTML = result;
    for (const outcome of all(".outcome", variant())) {
      outcome.hidden = !isSolved && attempt.steps < steps().length;
      one("q", outcome).textContent = attempt.forecast;
      one(".said", outcome).hidden = !attempt.forecast;
    }
    one(".worked", variant()).hidden = !attempt.steps;
    steps().forEach((step, at) => (step.hidden = at >= attempt.steps));
    const left = steps().length - attempt.steps;
    const coming = left === 1 ? "last_step" : attempt.steps ? "next_step" : "first_step";
    one(".one", problem).innerHTML = say(coming);
    one(".all", problem).hidden = left < 2;
    one(".reveal", problem).hidden = left < 1;
    showProgress();
    save();
  }

  function open() {
    variants.forEach((each) => (each.hidden = each !== variant()));
    one(".count", problem).textContent = `${progress.variant + 1}/${variants.length}`;
    for (const input of all(".forecast input", variant())) input.value = progress.attempt.forecast;
    for (const part of parts()) {
      const reply = progress.attempt.replies[part.dataset.part] ?? [];
      for (const input of all("input", part)) {
        if (input.type === "text") input.value = reply[0] ?? "";
        else input.checked = reply.includes(input.value);
      }
    }
    update();
  }

  function check(some) {
    for (const part of some) progress.attempt.checked[part.dataset.part] = true;
    update();
  }

  function reveal(count) {
    const first = steps()[progress.attempt.steps];
    progress.attempt.steps = count;
    update();
    // The button keeps the focus while it lasts, so that Enter steps through the working.
    if (one(".reveal", problem).hidden) first.focus();
    else one(".reveal", problem).scrollIntoView({ block: "nearest" });
  }

  problem.addEventListener("input", ({ target }) => {
    const part = target.closest(".part");
    if (part) {
      progress.attempt.replies[part.dataset.part] = replyIn(part);
      delete progress.attempt.checked[part.dataset.part];
    } else progress.attempt.forecast = target.value;
    update();
  });
  problem.addEventListener("keydown", ({ key, target, isComposing }) => {
    if (key !== "Enter" || isComposing || !target.matches("input")) return;
    const part = target.closest(".part");
    if (part) check([part]);
    if (part && part.dataset.verdict !== "right") return;
    const next = parts().find((each) => each.dataset.verdict !== "right");
    if (next) one("input", next).focus();
    else one(".result", variant()).scrollIntoView({ block: "nearest" });
  });
  for (const button of all(".check", problem)) button.onclick = () => check(parts());
  one(".one", problem).onclick = () => reveal(progress.attempt.steps + 1);
  one(".all", problem).onclick = () => reveal(steps().length);
  one(".another", problem).onclick = () => {
    progress.variant = (progress.variant + 1) % variants.length;
    progress.attempt = freshAttempt();
    open();
    one("h2", problem).focus();
  };
  open();
}

// Cards

function setUpDeck(deck) {
  const cards = all(".card", deck);
  const unknown = () => [...cards.keys()].filter((at) => !state.known.includes(data.cards[at]));
  let queue = unknown();

  function show(flipped) {
    cards.forEach((card, at) => {
      card.hidden = at !== queue[0];
      card.classList.toggle("flipped", flipped);
    });
    const known = cards.length - queue.length;
    one(".count", deck).textContent = `${known}/${cards.length}`;
    Object.assign(one("progress", deck), { max: cards.length, value: known });
    one(".flip", deck).hidden = flipped || !queue.length;
    one(".known", deck).hidden = one(".unknown", deck).hidden = !flipped;
    one(".done", deck).hidden = one(".restart", deck).hidden = queue.length > 0;
    save();
  }

  function turn(flipped) {
    show(flipped);
    one("button:not([hidden])", deck).focus({ preventScroll: true });
  }

  one(".flip", deck).onclick = () => turn(true);
  for (const card of cards) card.onclick = () => turn(!card.classList.contains("flipped"));
  one(".known", deck).onclick = () => {
    state.known.push(data.cards[queue.shift()]);
    turn(false);
  };
  one(".unknown", deck).onclick = () => {
    queue.push(queue.shift());
    turn(false);
  };
  one(".restart", deck).onclick = () => {
    state.known = [];
    queue = unknown();
    turn(false);
  };
  show(false);
}

// Views. The address names the one on show, so the browser's Back button works.

function showView() {
  const views = all(".view");
  const wanted = location.hash.slice(1) || state.view;
  const view = views.find((each) => each.dataset.view === wanted) ?? views[0];
  state.view = view.dataset.view;
  views.forEach((each) => (each.hidden = each !== view));
  all(".tab").forEach((tab, at) => {
    tab.hidden = !tab.contains(view);
    if (!tab.hidden) all("#tabs a")[at].hash = state.view;
  });
  for (const link of all("nav a")) link.setAttribute("aria-current", link.hash === `#${state.view}`);
  save();
  return view;
}

for (const input of all(".part input:not([type])")) {
  Object.assign(input, { autocomplete: "off", autocapitalize: "off", spellcheck: false, dir: "ltr" });
}
all(".problem").forEach(setUpProblem);
all("#deck").forEach(setUpDeck);
showView();
addEventListener("hashchange", () => {
  one("h2", showView()).focus({ preventScroll: true });
  scrollTo(0, 0);
});
