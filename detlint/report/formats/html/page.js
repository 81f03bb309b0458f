"use strict";
// Everything from the checked code goes into the page as a text node, never as markup.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
const findings = report.groups.flatMap((group) => group.findings);
const LEVELS = ["high", "medium", "low"];
const DEFAULT_REASON = "Accepted from the report.";
const facets = [
  { key: "code", title: "Rule", label: (code) => `${code} ${report.rules[code]}` },
  { key: "confidence", title: "Confidence", label: (level) => level, order: LEVELS },
  { key: "folder", title: "Folder", label: (name) => (name === "." ? "(top level)" : name) },
];

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const located = (item) =>
  item.function && item.function !== "<module>" ? `${item.place} in ${item.function}` : item.place;

// Messages put code between backticks.
function prose(tag, text) {
  const parts = text.split("`");
  if (parts.length % 2 === 0) return make(tag, "prose", text);
  return make(tag, "prose", ...parts.map((part, n) => (n % 2 ? make("code", "", part) : part)));
}

const isHit = (position) => report.lines[position][1].some(([kind]) => kind.endsWith("mark"));

function sourceView(positions) {
  const rows = positions.map((position) => {
    const [number, pieces] = report.lines[position];
    const spans = pieces.map(([kind, text]) => (kind ? make("span", kind, text) : text));
    const row = make("span", isHit(position) ? "row hit" : "row", ...spans);
    row.dataset.line = number;
    return row;
  });
  return make("pre", "", ...rows);
}

function stepView(step, number, route) {
  const heading = make("div", "step", prose("span", capitalised(step.note)));
  if (step.is_place && route.length > 1) heading.append(make("span", "level", "reported here"));
  heading.append(make("span", "place", located(step)));
  // The lines round a step are not repeated for the next step on the same line.
  const lines = route[number - 1]?.place === step.place ? step.lines.filter(isHit) : step.lines;
  return make("li", "", heading, lines.length ? sourceView(lines) : "");
}

function allowView(finding) {
  const command = make("code");
  const reason = Object.assign(make("input"), { type: "text", placeholder: "Why it is acceptable" });
  reason.setAttribute("aria-label", reason.placeholder);
  const copy = Object.assign(make("button", "", "Copy"), { type: "button" });
  copy.setAttribute("aria-live", "polite");
  const refresh = () => {
    const text = (reason.value.trim() || DEFAULT_REASON).replaceAll("'", "'\\''");
    command.textContent = `${finding.command}${text.startsWith("-") ? "=" : " "}'${text}'`;
    copy.textContent = "Copy";
  };
  reason.addEventListener("input", refresh);
  copy.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(command.textContent);
      copy.textContent = "Copied";
    } catch {
      // A page that is served without TLS, as CI artifacts may be, has no clipboard.
      getSelection().selectAllChildren(command);
      copy.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    }
  });
  refresh();
  const heading = make("h3", "", "If it is meant to vary");
  return make("div", "allow", heading, reason, make("div", "command", command, copy));
}

function bodyView(finding) {
  const body = make("div", "body");
  const addNote = (className, title, ...texts) =>
    body.append(make("div", className, make("h3", "", title), ...texts.map((t) => prose("p", t))));
  if (finding.remedy) addNote("remedy", "Remedy", capitalised(finding.remedy));
  body.append(make("ol", "", ...finding.steps.map(stepView)));
  if (finding.others.length) {
    addNote("", "Also gets out in", finding.others.map((name) => `\`${name}\``).join(", "));
  }
  if (finding.doubts.length) {
    addNote("", `Why only ${finding.confidence}`, ...finding.doubts.map((d) => report.doubts[d]));
  }
  if (finding.command) body.append(allowView(finding));
  return body;
}

function findingView(finding) {
  const summary = make(
    "summary",
    "",
    make("span", "rule", finding.code),
    prose("span", capitalised(finding.subject)),
    make("span", `level ${finding.confidence}`, finding.confidence),
    make("span", "place", located(finding)),
  );
  const view = Object.assign(make("details", "", summary), { id: finding.id });
  // Routes are drawn on demand, which keeps a large report quick.
  finding.draw = () => view.children.length === 1 && view.append(bodyView(finding));
  summary.addEventListener("click", finding.draw);
  view.addEventListener("toggle", finding.draw);
  return (finding.view = view);
}

function groupView(group) {
  group.count = make("span", "count");
  const title = group.phrase ? capitalised(group.phrase) : "In the file";
  const heading = make("h2", "", prose("span", title), make("span", "place", located(group)));
  heading.append(group.count);
  for (const finding of group.findings) {
    const steps = finding.steps.flatMap((step) => [located(step), step.note]);
    const words = [finding.id, finding.code, report.rules[finding.code], finding.subject];
    finding.text = [...words, located(finding), ...finding.doubts, ...steps].join("\n").toLowerCase();
  }
  return (group.view = make("section", "", heading, ...group.findings.map(findingView)));
}

function tally(facet, among) {
  const counts = new Map();
  for (const finding of among) counts.set(finding[facet.key], (counts.get(finding[facet.key]) ?? 0) + 1);
  return counts;
}

function facetView(facet) {
  const totals = tally(facet, findings);
  const byCount = [...totals.keys()].sort().sort((a, b) => totals.get(b) - totals.get(a));
  facet.options = (facet.order?.filter((value) => totals.has(value)) ?? byCount).map((value) => {
    const box = Object.assign(make("input"), { type: "checkbox" });
    box.addEventListener("change", filter);
    const count = make("span", "count");
    const view = make("label", "", box, make("span", "name", facet.label(value)), count);
    return { value, box, count, view };
  });
  const options = facet.options.map((option) => option.view);
  return make("fieldset", "", make("legend", "", facet.title), ...options);
}

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const found = findings.filter((finding) => words.every((word) => finding.text.includes(word)));
  for (const facet of facets) {
    facet.chosen = new Set(facet.options.filter((o) => o.box.checked).map((o) => o.value));
  }
  const passing = (tests) =>
    found.filter((f) => tests.every(({ key, chosen }) => !chosen.size || chosen.has(f[key])));
  // A count says how many findings that box would show, given the other filters.
  for (const facet of facets) {
    const among = passing(facets.filter((other) => other !== facet));
    const counts = tally(facet, among);
    for (const { value, count, view } of facet.options) {
      count.textContent = counts.get(value) ?? 0;
      view.style.setProperty("--share", `${(100 * (counts.get(value) ?? 0)) / (among.length || 1)}%`);
    }
  }
  const shown = new Set(passing(facets));
  for (const group of report.groups) {
    for (const finding of group.findings) finding.view.hidden = !shown.has(finding);
    const number = group.findings.filter((finding) => shown.has(finding)).length;
    group.view.hidden = !number;
    group.count.textContent = counted(number, "finding");
  }
  const all = counted(findings.length, "finding");
  const isFiltered = words.length > 0 || facets.some((facet) => facet.chosen.size);
  byId("status").textContent = isFiltered
    ? `${shown.size.toLocaleString("en")} of ${all}`
    : `${all}, grouped by where they get out`;
  byId("clear").hidden = !isFiltered;
}

function clearFilters() {
  byId("search").value = "";
  for (const facet of facets) for (const { box } of facet.options) box.checked = false;
  filter();
  byId("search").focus();
}

function onKey(event) {
  const isTyping = event.target.matches("input[type=search], input[type=text]");
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const startsList = event.target === byId("search") && event.key === "Enter";
  if (isTyping && !startsList) return;
  if (event.key === "/") {
    byId("search").focus();
  } else if (event.key === "j" || event.key === "k" || startsList) {
    const views = findings.map((finding) => finding.view).filter((view) => !view.hidden);
    const next = views.indexOf(event.target.closest("details")) + (event.key === "k" ? -1 : 1);
    views[Math.max(next, 0)]?.firstChild.focus();
  } else {
    return;
  }
  event.preventDefault();
}

function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  byId("theme").textContent = isDark ? "Light theme" : "Dark theme";
}

function start() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  setTheme(system.matches);
  system.addEventListener("change", () => setTheme(system.matches));
  byId("theme").addEventListener("click", () =>
    setTheme(document.documentElement.dataset.theme !== "dark"),
  );
  byId("summary").textContent = report.summary;
  if (!findings.length) {
    byId("layout").replaceWith(make("main", "empty", "No findings."));
    return;
  }
  byId("facets").append(...facets.map(facetView));
  byId("groups").append(...report.groups.map(groupView));
  filter();
  byId("search").addEventListener("input", filter);
  byId("clear").addEventListener("click", clearFilters);
  document.addEventListener("keydown", onKey);
  const linked = findings.find((finding) => location.hash === `#${finding.id}`);
  const first = linked ?? findings[0];
  first.draw();
  first.view.open = true;
  linked?.view.scrollIntoView();
}

start();
