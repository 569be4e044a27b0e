"use strict";
// Text from the run only ever becomes a text node, never markup.

const byId = (id) => document.getElementById(id);
const { steps, wrongStep } = JSON.parse(byId("data").textContent);
const view = { step: steps[0], tab: "Model", shown: null };

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (!child && child !== 0) continue;
    const mixed = RIGHT_TO_LEFT.test(child) && node instanceof HTMLElement && !node.matches("pre, bdi");
    node.append(...(mixed ? isolated(child) : [child]));
  }
  return node;
}
/** A right-to-left label or title keeps its own order among our words. */
const isolated = (text) =>
  text.split(/( · )/).flatMap((part) => part.split(/((?<=').+?(?=')|(?<=: )[^']+$)/))
    .map((part) => (RIGHT_TO_LEFT.test(part) ? html("bdi", {}, part) : part));
const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function draw(id, ...children) {
  byId(id).replaceChildren();
  fill(byId(id), {}, children);
}

const picture = (number) => `data:image/jpeg;base64,${byId(`picture-${number}`).textContent}`;
const seconds = (value) => `${value.toFixed(1)} s`;
const describe = (step) => step.actions.map((action) => action.text).join(", ") || "no action";
const inputKind = (input) => (input.role === "person" ? "person" : "action");
const troubled = (step) => step.remarks.some((remark) => remark.kind === "failure");

/** Select a step, and within it perhaps another screen than its first. */
function show(step, shown = null) {
  if (!step) return;
  const buttons = byId("steps").children;
  buttons[view.step.number - 1].removeAttribute("aria-current");
  buttons[step.number - 1].setAttribute("aria-current", true);
  buttons[step.number - 1].scrollIntoView({ block: "nearest" });
  Object.assign(view, { step, shown });
  byId("previous").disabled = step === steps[0];
  byId("next").disabled = step === steps.at(-1);
  history.replaceState(null, "", `#${step.number}`);
  drawPhone();
  drawTree();
  drawInspector();
  drawCharts();
}

function drawSteps() {
  draw("steps", steps.map((step) =>
    html("button", { click: () => show(step) },
      html("b", {}, step.number),
      html("span", { title: describe(step) }, describe(step)),
      html("i", { class: "failure", title: "Something went wrong here" }, troubled(step) && "▲"),
      html("span", { class: "quiet" }, [step.screen.title || seconds(step.end - step.start), step.saving]
        .filter(Boolean).join(" · ")))));
}

function describeCheck(check) {
  const verdict = check.same ? "accepted" : "rejected";
  return `Distance ${check.distance}, δ ${check.delta}: ${verdict}. ${check.reason}`;
}

function drawPhone() {
  const { step, shown } = view;
  const screen = shown?.screen ?? step.screen;
  const [width, height] = screen.size;
  const box = (kind, label) => ([x, y, right, bottom]) =>
    svg("rect", { class: kind, x, y, width: Math.max(right - x, 0), height: Math.max(bottom - y, 0) },
      label && svg("title", {}, label));
  const aim = ({ point, end }) => point && [
    end && svg("line", { class: "action", x1: point[0], y1: point[1], x2: end[0], y2: end[1] }),
    svg("circle", { class: "action", cx: point[0], cy: point[1], r: width / 20 }),
  ];
  const controls = step.elements.filter((element) => !["text", "list"].includes(element.role));
  draw("phone", svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Screen" },
    svg("image", { href: picture(screen.picture), width, height, preserveAspectRatio: "none" }),
    svg("rect", { class: "note", width, height }),
    !shown && byId("boxes").checked && controls.map((each) => box("probe", each.label)(each.bounds)),
    !shown && step.actions.map(aim),
    shown?.regions?.map(box("failure", "Differs"))));
  draw("caption", `Step ${step.number}`, screen.title && ` · ${screen.title}`,
    screen.blank && " · no screenshot");
  if (!shown) draw("detail", describe(step));
  else draw("detail", shown.action ? `After ${shown.action.text}` : describeCheck(shown));
}

function probeResult(probe) {
  const last = probe.rollbacks.at(-1);
  if (probe.result === "restored" && last) {
    return [`level${last.level}`, `${last.level === 1 ? "●" : "◆"} Level ${last.level}`];
  }
  return probe.result === "failed" ? ["failure", "✕ not restored"] : ["note", probe.result];
}

function drawTree() {
  const { step } = view;
  const node = (kind, screen, shown) =>
    html("button",
      { class: `node ${kind}`, title: screen.title, "aria-current": view.shown === shown,
        click: () => show(step, shown) },
      html("img", { src: picture(screen.picture), alt: screen.title }));
  const hop = (kind, input) => [
    html("div", { class: `edge ${kind}` }, html("span", {}, input.action.text)),
    input.screen && node(kind, input.screen, input),
  ];
  const branch = (hops, [kind, text], title = "") =>
    html("div", { class: "branch" }, hops, html("span", { class: `chip ${kind}`, title }, text));
  const branches = step.probes.map((probe) =>
    branch([
      probe.stem.map((text) => html("div", { class: "edge note" }, html("span", {}, text))),
      probe.hops.map((input) => hop("probe", input)),
    ], probeResult(probe), probe.rollbacks.at(-1)?.reason));
  const taken = step.inputs.map((input) => hop(inputKind(input), input));
  branches.unshift(branch(taken, ["action", taken.length ? step.saving || "taken" : describe(step)]));
  draw("tree", html("div", { class: "fork" }, node("note", step.screen, null), html("div", {}, branches)));
}

const heading = (text) => html("h3", {}, text);
const remark = (kind, text) => html("p", { class: `remark ${kind}` }, text);
const table = (columns, rows) => rows.length > 0 && html("table", {},
  html("tr", {}, columns.map((column) => html("th", {}, column))),
  rows.map((row) => html("tr", {}, row.map((cell) => html("td", {}, cell)))));

/** A prompt. The system message starts folded, as it is the same at every step. */
function messages(parts) {
  const blocks = [];
  parts.forEach((part, index) => {
    if (part.role !== parts[index - 1]?.role) {
      blocks.push(html("details", part.role === "system" ? {} : { open: "" },
        html("summary", {}, heading(`Prompt: ${part.role}`))));
    }
    blocks.at(-1).append("picture" in part
      ? html("img", { src: picture(part.picture), alt: "The picture that was sent" })
      : html("pre", {}, part.text));
  });
  return blocks;
}

const TABS = {
  Model: (step) => [
    step.remarks.map(({ kind, text }) => remark(kind, text)),
    step.calls.map((call, position) => [
      heading(step.calls.length > 1 ? `Reply ${position + 1}` : "Reply"),
      call.reply === null ? remark("note", "No answer was taken up.") : html("pre", { class: "reply" }, call.reply),
      html("p", { class: "quiet" }, [seconds(call.end - call.start), ...call.usage].join(" · ")),
      messages(call.prompt),
    ]),
  ],
  Hints: (step) => [
    step.hints.map(({ text, rejected }) =>
      rejected ? remark("note", `Not given (${rejected}): ${text}`) : remark("model", text)),
    step.routes.map((route, position) => remark("action", `Route [${position + 1}]: ${route}`)),
  ],
  Ranking: (step) => table(["Control", "Relevance", "Priority", "Skipped"],
    step.candidates.map((each) => [each.label, each.relevance, each.priority, each.skipped])),
  Elements: (step) => table(["#", "Role", "Label"],
    step.elements.map((each) => [each.index, each.role, each.label])),
  Run: () => byId("about").content.cloneNode(true),
};

function drawInspector() {
  draw("tabs", Object.keys(TABS).map((tab) =>
    html("button",
      { role: "tab", "aria-selected": tab === view.tab, click: () => { view.tab = tab; drawInspector(); } },
      tab)));
  draw("inspector", TABS[view.tab](view.step));
  if (!byId("inspector").children.length) {
    draw("inspector", html("p", { class: "empty" }, "Nothing was recorded here for this step."));
  }
}

// More steps than this would be too fine to see, so the charts follow the selection.
const MOST_CHARTED = 60;

/** A chart's frame: a band for each step, and `x`, which places a time. */
function chart(id, left) {
  const { clientWidth: width, clientHeight: height } = byId(id);
  const from = Math.max(0, Math.min(view.step.number - MOST_CHARTED / 2, steps.length - MOST_CHARTED));
  const charted = byId("whole").checked ? steps.slice(from, from + MOST_CHARTED) : [view.step];
  const [start, end] = [charted[0].start, charted.at(-1).end];
  const x = (time) => left + ((time - start) / (end - start || 1)) * (width - left - 12);
  const bands = charted.map((step) => [
    svg("rect",
      { class: step === view.step && charted.length > 1 ? "span current" : "span", click: () => show(step),
        x: x(step.start), width: Math.max(x(step.end) - x(step.start), 1), height },
      svg("title", {}, `Step ${step.number}: ${describe(step)}`)),
    svg("line", { class: "rule", x1: x(step.start), x2: x(step.start), y2: height }),
  ]);
  return { charted, x, height, bands };
}

function drawPlot() {
  const { charted, x, height, bands } = chart("plot", 30);
  const checks = charted.flatMap((step) => step.checks.map((check) => [step, check]));
  if (!checks.length) return draw("plot", html("p", { class: "empty" }, "No screen was checked."));
  const top = checks.reduce((most, [, check]) => Math.max(most, check.distance, check.delta), 16);
  const y = (distance) => height - 12 - (distance / top) * (height - 24);
  const line = checks.map(([, check]) => `H${x(check.time)}V${y(check.delta)}`).join("");
  draw("plot", svg("svg", {}, bands,
    [0, top].map((tick) => svg("text", { x: 8, y: y(tick) + 4 }, tick)),
    svg("path", { class: "delta", d: `M30 ${y(checks[0][1].delta)}${line}H${x(charted.at(-1).end)}` }),
    checks.map(([step, check]) => {
      const rollbacks = step.probes.flatMap((probe) => probe.rollbacks);
      const during = rollbacks.find((each) => each.start <= check.time && check.time <= each.end);
      const sign = !check.same ? "✕" : during?.level === 2 ? "◆" : "●";
      const kind = !check.same ? "note" : during ? `level${during.level}` : "action";
      return svg("text",
        { class: `mark ${kind}`, click: () => show(step, check),
          x: x(check.time), y: y(check.distance) },
        sign, svg("title", {}, describeCheck(check)));
    })));
}

const LANES = {
  VLM: (step) => step.planned ? [["note", { start: step.start, end: step.end }, "Planned, with no call"]]
    : step.calls.map((call) => [call.problem ? "failure" : "model", call, "Model"]),
  Probes: (step) =>
    step.probes.flatMap((probe) => probe.hops.map((hop) => ["probe", hop, hop.action.text])),
  Rollback: (step) => step.probes.flatMap((probe) => probe.rollbacks.map((each) => [
    each.restored ? `level${each.level}` : "failure", each,
    `Level ${each.level} ${each.restored ? "restored the screen" : "failed"}`,
  ])),
  Actions: (step) => step.inputs.map((input) => [inputKind(input), input, input.action.text]),
};

function drawTimeline() {
  const { charted, x, height, bands } = chart("timeline", 74);
  const pitch = (height - 22) / 4;
  draw("timeline", svg("svg", {}, bands,
    charted.map((step) => {
      const room = x(step.end) - x(step.start);
      const label = room > 90 ? `${step.number} · ${seconds(step.end - step.start)}` : step.number;
      return room > 22 && svg("text", { x: x(step.start) + 4, y: 13 }, label);
    }),
    Object.entries(LANES).map(([name, spans], lane) => [
      svg("text", { x: 12, y: 22 + (lane + 0.5) * pitch }, name),
      charted.map((step) => spans(step).map(([kind, span, text]) =>
        svg("rect",
          { class: `mark ${kind}`, click: () => show(step, span.screen ? span : null), rx: 3,
            x: x(span.start), width: Math.max(x(span.end) - x(span.start) - 1, 2),
            y: 21 + lane * pitch, height: pitch - 6 },
          svg("title", {}, `${text} (${seconds(span.end - span.start)})`)))),
    ])));
}

function drawCharts() {
  drawPlot();
  drawTimeline();
}

if (steps.length) {
  const move = (by) => show(steps[view.step.number - 1 + by]);
  const showLinked = () => show(steps[Number(location.hash.slice(1)) - 1] ?? steps[0]);
  const troubles = steps.filter(troubled);
  const showProblem = () => show(troubles.find((step) => step.number > view.step.number) ?? troubles[0]);
  byId("problem").hidden = !troubles.length;
  byId("problem").addEventListener("click", showProblem);
  byId("wrong-step")?.addEventListener("click", () => show(steps[wrongStep - 1]));
  byId("previous").addEventListener("click", () => move(-1));
  byId("next").addEventListener("click", () => move(1));
  byId("boxes").addEventListener("change", drawPhone);
  byId("whole").addEventListener("change", drawCharts);
  addEventListener("resize", drawCharts);
  addEventListener("hashchange", showLinked);
  addEventListener("keydown", (event) => {
    const keys = { ArrowLeft: () => move(-1), ArrowRight: () => move(1), p: showProblem };
    if (!event.altKey && !event.metaKey && !event.ctrlKey) keys[event.key]?.();
  });
  drawSteps();
  showLinked();
}
