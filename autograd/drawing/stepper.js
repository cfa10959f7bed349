// Plays the script that steps.py wrote. No calculus happens here: every number arrives as text.
"use strict";

const byId = (id) => document.getElementById(id);
const { steps, sums, quiz } = JSON.parse(byId("data").textContent);
const svg = document.querySelector("#stage > svg");
const last = steps.length - 1;
const state = { at: 0, quiz, selected: null, timer: null, guesses: steps.map(() => ({})) };

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

// ---- The graph ----

// A weight's arrow is laid out in three parts, which light up as one.
for (const part of svg.querySelectorAll(".tag")) {
  const arrow = byId(part.id.replace(/tag|end/, ""));
  if (part.matches(".node")) part.querySelector("path").classList.add("frame");
  arrow.append(...part.children);
  part.remove();
}

// Reads a shape's own coordinates. getBBox() gives zeros while a notebook keeps the page hidden.
function extent(shape) {
  const points = (shape.getAttribute("d") ?? shape.getAttribute("points")).match(/-?[\d.]+/g).map(Number);
  const [xs, ys] = [0, 1].map((axis) => points.filter((_, i) => i % 2 === axis));
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

// A box's last two lines are its value and its gradient. They are centred, since they change.
const boxes = [...svg.querySelectorAll(".node:not(.constant)")].map((node) => {
  const frame = extent(node.querySelector("path, polygon"));
  const lines = [...node.querySelectorAll("text")];
  const badge = document.createElementNS(svg.namespaceURI, "text");
  const [value, gradient] = lines.slice(-2);
  const flat = node.matches(".flat"); // one line, with its badge beside it
  for (const line of flat ? [badge] : [...lines, badge]) {
    line.setAttribute("x", frame.x + (flat ? -5 : frame.width / 2));
    line.setAttribute("text-anchor", flat ? "end" : "middle");
  }
  lines.slice(1, -2).forEach((line) => line.classList.add("subtitle"));
  value.classList.add("value");
  gradient.classList.add("gradient");
  badge.classList.add("badge");
  badge.setAttribute("y", frame.y + (flat ? frame.height / 2 + 4 : -4));
  node.append(badge);
  node.setAttribute("tabindex", 0);
  node.setAttribute("role", "button");
  return { node, value, gradient, badge };
});
const arrows = [...svg.querySelectorAll(".edge")];
arrows.forEach((arrow) => [...arrow.querySelectorAll("text")].at(-1)?.classList.add("found"));
svg.classList.toggle("dense", arrows.length > 100);

function setState(item, value) {
  if (value) item.dataset.state = value;
  else delete item.dataset.state;
}

function showGraph(reached) {
  const shown = {};
  for (const step of steps.slice(0, reached + 1)) {
    for (const [id, change] of Object.entries(step.sets)) shown[id] = { ...shown[id], ...change };
  }
  for (const { node, value, gradient, badge } of boxes) {
    const now = shown[node.id] ?? {};
    value.textContent = now.value ?? "?";
    gradient.textContent = now.gradient ?? "grad ?";
    badge.textContent = now.badge ?? "";
    setState(node, now.state);
  }
  arrows.forEach((arrow) => setState(arrow, shown[arrow.id]?.state));
  svg.querySelectorAll(".lit").forEach((item) => item.classList.remove("lit"));
  steps[state.at].lights.forEach((id) => byId(id).classList.add("lit"));
}

function showSum(reached) {
  const panel = byId("sum");
  panel.hidden = !state.selected;
  const sum = sums[state.selected];
  if (!sum) return panel.replaceChildren("A folded group: open it to see the sum for each node.");
  const terms = sum.terms.map(
    (term, i) => `${i ? "+" : "="} ${term.symbols}: ${term.step <= reached ? term.numbers : "not yet"}`,
  );
  if (sum.more) terms.push(`+ ${sum.more} more`);
  const lines = [`${sum.left}, a sum over its users`, ...terms, `= ${sum.step <= reached ? sum.total : "?"}`];
  panel.replaceChildren(...lines.map((line) => element("div", "", line)));
}

// ---- The equation and the quiz ----

// The place of the first number that the learner has yet to guess, or -1.
function openQuestion() {
  const unanswered = (cell, i) => "answer" in cell && !(i in state.guesses[state.at]);
  return state.quiz ? steps[state.at].cells.findIndex(unanswered) : -1;
}

// Accepts 0.5, -1/4 and pasted minus signs; anything else is NaN.
function readGuess(text) {
  const parts = text.replace(/[−–]/g, "-").split("/").map((part) => (part.trim() ? Number(part) : NaN));
  return parts.length > 2 ? NaN : parts[0] / (parts[1] ?? 1);
}

function questionBox(cell, place) {
  const input = element("input", "", "");
  input.placeholder = "your guess";
  input.setAttribute("aria-label", `Your guess for ${cell.symbols}`);
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    const guess = readGuess(input.value);
    if (!Number.isFinite(guess)) {
      byId("sentence").textContent = "Type a number, such as -0.25 or 1/4.";
      return;
    }
    const right = Math.abs(guess - cell.answer) <= 0.02 * Math.abs(cell.answer);
    state.guesses[state.at][place] = { typed: input.value, right };
    show();
    (byId("equation").querySelector("input") ?? byId("next")).focus();
    event.preventDefault();
  });
  return input;
}

function showEquation(question) {
  const parts = steps[state.at].cells.flatMap((cell, i) => {
    const guess = state.quiz && state.guesses[state.at][i];
    const verdict = guess ? (guess.right ? " ✓" : ` ✗ not ${guess.typed}`) : "";
    const box = element("div", `cell ${guess ? (guess.right ? "right" : "wrong") : ""}`, "");
    const hidden = question >= 0 && i >= question;
    const symbols = hidden ? cell.symbols.replace(/ = -?\d[\d.e+/-]*$/, "") : cell.symbols; // a constant rule is the answer
    box.dataset.role = cell.role;
    box.append(
      element("span", "role", cell.role + verdict),
      element("span", "symbols", symbols),
      i === question ? questionBox(cell, i) : element("span", "number", hidden ? "?" : cell.number),
    );
    return cell.sign ? [element("span", "sign", cell.sign), box] : [box];
  });
  byId("equation").replaceChildren(...parts);
}

function show() {
  const step = steps[state.at];
  const question = openQuestion();
  const reached = question < 0 ? state.at : state.at - 1;
  showGraph(reached);
  showSum(reached);
  showEquation(question);
  byId("phase").textContent = step.phase;
  byId("title").textContent = step.title;
  byId("sentence").textContent = question < 0 ? step.sentence : "Type your guess and press Enter.";
  byId("slider").value = state.at;
  byId("count").textContent = `${state.at} / ${last}`;
  byId("back").setAttribute("aria-disabled", state.at === 0);
  byId("next").setAttribute("aria-disabled", state.at === last);
  byId("quiz").setAttribute("aria-pressed", state.quiz);
  byId("play").textContent = state.timer ? "Pause" : "Play";
}

// ---- The view: a centre and a scale, in the units of the picture ----

const whole = (({ x, y, width, height }) => ({ x, y, width, height }))(svg.viewBox.baseVal);
const view = { x: whole.width / 2, y: whole.height / 2, scale: 1, chosen: false };
const READABLE = 0.72;
const fitScale = (area) => Math.min(svg.clientWidth / area.width, svg.clientHeight / area.height, 1.5) || 1;

function look(x = view.x, y = view.y, scale = view.scale) {
  if (!svg.clientWidth) return; // hidden
  const [width, height] = [svg.clientWidth / scale, svg.clientHeight / scale];
  const within = (centre, seen, size) =>
    seen >= size ? size / 2 : Math.min(Math.max(centre, seen / 2), size - seen / 2);
  Object.assign(view, { x: within(x, width, whole.width), y: within(y, height, whole.height), scale });
  svg.setAttribute("viewBox", [view.x - width / 2, view.y - height / 2, width, height].join(" "));
}

function zoom(factor) {
  view.chosen = true;
  look(view.x, view.y, Math.min(Math.max(view.scale * factor, fitScale(whole)), 4));
}

// Brings the items into sight, and moves only if they are not.
function follow(items) {
  if (!view.chosen) look(view.x, view.y, Math.max(fitScale(whole), items.length ? READABLE : 0));
  if (!items.length) return;
  const stage = svg.getBoundingClientRect();
  const rects = items.map((item) => item.getBoundingClientRect());
  const shift = (low, high) => {
    const from = Math.min(...rects.map((rect) => rect[low]));
    const to = Math.max(...rects.map((rect) => rect[high]));
    if (from >= stage[low] && to <= stage[high]) return 0;
    const fits = to - from <= stage[high] - stage[low];
    const middle = fits ? (from + to) / 2 : (rects[0][low] + rects[0][high]) / 2;
    return (middle - (stage[low] + stage[high]) / 2) / view.scale;
  };
  look(view.x + shift("left", "right"), view.y + shift("top", "bottom"));
}

const litBoxes = () => steps[state.at].lights.map(byId).filter((item) => item.matches(".node"));

// ---- The controls ----

function go(at) {
  state.at = Math.min(Math.max(at, 0), last);
  if (state.at === last || openQuestion() >= 0) pause();
  show();
  follow(litBoxes());
  if (document.activeElement !== byId("slider")) byId("equation").querySelector("input")?.focus();
}

function pause() {
  clearInterval(state.timer);
  state.timer = null;
}

function select(node) {
  state.selected = node && node.id !== state.selected ? node.id : null;
  show();
}

const actions = {
  back: () => go(state.at - 1),
  next: () => go(state.at + 1),
  play() {
    if (state.timer) pause();
    else state.timer = setInterval(actions.next, last > 100 ? 350 : 1300);
    go(state.timer && state.at === last ? 0 : state.at);
  },
  quiz() {
    state.quiz = !state.quiz;
    go(state.at);
  },
  theme() {
    const root = document.documentElement.style;
    const dark = root.colorScheme ? root.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.colorScheme = dark ? "light" : "dark";
  },
  "zoom-in": () => zoom(1.3),
  "zoom-out": () => zoom(1 / 1.3),
  fit: () => zoom(0),
};
for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);

const keys = {
  ArrowLeft: actions.back,
  ArrowRight: actions.next,
  Home: () => go(0),
  End: () => go(last),
  Escape: () => select(null),
  p: actions.play,
  q: actions.quiz,
  "+": actions["zoom-in"],
  "=": actions["zoom-in"],
  "-": actions["zoom-out"],
  0: actions.fit,
};
const PANS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const typing = event.target.matches("#equation input");
  const pan = event.shiftKey && PANS[event.key];
  if (typing && (event.target.value || !event.key.startsWith("Arrow"))) return;
  if (pan) look(view.x + (pan[0] * 80) / view.scale, view.y + (pan[1] * 80) / view.scale);
  else if (event.target.matches(".node") && ["Enter", " "].includes(event.key)) select(event.target);
  else if (Object.hasOwn(keys, event.key)) keys[event.key]();
  else return;
  event.preventDefault();
});

byId("slider").max = last;
byId("slider").addEventListener("input", (event) => go(Number(event.target.value)));

let dragged = 0;
svg.addEventListener("pointerdown", () => (dragged = 0));
svg.addEventListener("pointermove", (event) => {
  if (!event.buttons) return;
  dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
  look(view.x - event.movementX / view.scale, view.y - event.movementY / view.scale);
});
svg.addEventListener("click", (event) => dragged < 5 && select(event.target.closest(".node:not(.constant)")));
document.addEventListener("focusin", (event) => event.target.matches(".node:focus-visible") && follow([event.target]));
// A bare wheel is left to scroll the notebook; with Ctrl, or as a pinch, it zooms.
svg.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  zoom(Math.exp(-event.deltaY / 300));
});
new ResizeObserver(() => {
  look();
  follow(litBoxes());
}).observe(byId("stage"));

show();
