// The walkthrough's sliders and random walk. Every update is worked by the engine's own formulas.
for (const tab of document.querySelectorAll("#walkthrough")) {
  const one = (selector, within = tab) => within.querySelector(selector);
  const all = (selector, within = tab) => [...within.querySelectorAll(selector)];
  const formulas = JSON.parse(tab.dataset.formulas);
  const written = (number) => String(Number(number.toFixed(4))).replace("-", "−");

  // The inputs, with the target, the error and the new estimate added under their names.
  function update(inputs) {
    const values = { ...inputs };
    for (const [name, formula] of formulas) values[name] = approximate(formula, values);
    return values;
  }

  function read(slider) {
    slider.previousElementSibling.textContent = slider.value;
    return slider.valueAsNumber;
  }

  function setUpSliders(panel) {
    const inputs = JSON.parse(panel.dataset.inputs);
    const x = (value) => (240 * value) / panel.dataset.most;

    function show() {
      const values = update({ ...inputs, alpha: read(one("#step-alpha")), gamma: read(one("#step-gamma")) });
      const from = x(values.old);
      for (const each of all("[data-shows]", panel)) each.textContent = written(values[each.dataset.shows]);
      for (const each of all("[data-mark]", panel)) {
        const { mark } = each.dataset;
        const at = mark === "middle" ? (from + x(values.target)) / 2 : x(values[mark]);
        each.style.transform = `translateX(${at}px)`;
      }
      for (const arrow of all("[data-arrow]", panel)) {
        const to = x(values[arrow.dataset.arrow]);
        const barb = Math.max(-6, Math.min(6, to - from));
        const head = `m${-barb} ${-barb * 0.7}l${barb} ${barb * 0.7}l${-barb} ${barb * 0.7}`;
        arrow.setAttribute("d", `M${from} ${arrow.dataset.y}H${to}${head}`);
      }
    }

    panel.oninput = show;
    show();
  }

  function setUpWalk(panel) {
    const { start, gamma, states, moves, truth } = JSON.parse(panel.dataset.walk);
    // Every episode is kept, so that another step size can be tried on the same ones.
    let episodes = [];

    function drawEpisode() {
      const steps = [];
      for (let state = start; state; state = steps.at(-1).to) {
        let left = Math.random();
        const [, R, to] = moves[state].find(([chance]) => (left -= chance) < 0) ?? moves[state].at(-1);
        steps.push({ state, R, to });
      }
      return steps;
    }

    // The table of estimates at the start, and after each episode.
    function learn(alpha) {
      const table = Object.fromEntries(states.map((state) => [state, 0]));
      const tables = [{ ...table }];
      for (const steps of episodes) {
        for (const { state, R, to } of steps) {
          table[state] = update({ alpha, gamma, R, old: table[state], next: table[to] ?? 0 }).new;
        }
        tables.push({ ...table });
      }
      return tables;
    }

    function plot(line, values, share) {
      const points = values.map((value, at) => `${260 * share(at)},${100 - 100 * value}`);
      line.setAttribute("points", points.join(" "));
    }

    function show() {
      const most = Math.max(episodes.length, 10);
      const lines = {
        truth: Array(most + 1).fill(truth),
        "small-step": learn(read(one("#walk-alpha"))),
        "whole-step": learn(1),
      };
      for (const [name, tables] of Object.entries(lines)) {
        const now = states.map((state) => tables.at(-1)[state]);
        plot(one(`.history .${name}`), tables.map((table) => table[start]), (at) => at / most);
        plot(one(`.states .${name}`), now, (at) => (at + 0.5) / states.length);
        all(`[data-line="${name}"] td`).forEach((cell, at) => (cell.textContent = now[at].toFixed(2)));
      }
      one(".most").textContent = most;
      one(".run").textContent = episodes.length;
      const latest = episodes.at(-1) ?? [];
      one(".latest").hidden = !latest.length;
      one(".route").textContent = [...latest.map((step) => step.state), panel.dataset.end].join(" → ");
      one(".paid").textContent = latest.at(-1)?.R;
    }

    for (const button of all("[data-episodes]")) {
      button.onclick = () => {
        episodes.push(...Array.from({ length: button.dataset.episodes }, drawEpisode));
        show();
      };
    }
    one(".afresh").onclick = () => {
      episodes = [];
      show();
    };
    panel.oninput = show;
    show();
  }

  all("#sliders").forEach(setUpSliders);
  all("#random-walk").forEach(setUpWalk);
}
