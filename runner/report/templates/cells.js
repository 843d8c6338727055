// Opens a cell's transcript on demand. Outside text reaches the page only as text nodes.
"use strict";
const byId = (id) => document.getElementById(id);
const grid = byId("grid"), dialog = document.querySelector("dialog"), pane = byId("transcript");
const rows = [...grid.tBodies[0].rows];
const cellsOf = (row) => [...row.querySelectorAll("button")];
const nameOf = (button) => button.ariaLabel.replace(/: \w+$/, "");
const FOLDED = 3000; // characters of a text that are shown before it is unfolded
let current = grid.querySelector("button");

function make(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  for (const child of children) if (child) node.append(child);
  return node;
}

function block(className, text) {
  if (text.length <= FOLDED) return text && make("pre", className, text);
  const more = make("button", "more", `Show all ${text.length.toLocaleString("en")} characters`);
  const pre = make("pre", className, text.slice(0, FOLDED), more);
  more.onclick = () => { pre.textContent = text; pre.tabIndex = -1; pre.focus({ preventScroll: true }); };
  return pre;
}

function diff(text, whole) {
  const kinds = { "+": "added", "-": "removed", "@": "hunk", "\\": "hunk" };
  const line = (said) => {
    const names = whole && /^(--- (a\/|\/dev\/null)|\+\+\+ (b\/|\/dev\/null))/.test(said);
    return make("span", names ? "file" : kinds[said[0]] ?? "", said + "\n");
  };
  return make("pre", "diff", ...text.replace(/\n$/, "").split("\n").slice(0, 1e5).map(line));
}

function step([at, ...stored], texts) {
  const [kind, label, subject, text, output, outcome] = stored.map((index) => texts[index]);
  const head = make("summary", "", make("b", "", label), subject && make("code", "", subject),
    outcome && make("span", "chip", outcome), at !== null && make("small", "", `${at.toFixed(1)} s`));
  const body = kind === "edit" ? diff(text) : block(kind === "said" || kind === "told" ? "prose" : "", text);
  const open = kind === "told" ? label === "issue" : !/ (read|list|write)$/.test(label) || kind === "error";
  return Object.assign(make("details", `step ${kind}`, head, body, block("output", output)), { open });
}

function attempt([steps, stored], texts, opening) {
  const [title, changes, ...notes] = stored.map((index) => texts[index]);
  const parts = [
    notes.length > 0 && make("ul", "warnings", ...notes.map((note) => make("li", "", note))),
    make("h3", "", "Final diff"),
    changes ? diff(changes, true) : make("p", "note", "Nothing was changed."),
    make("h3", "", "Transcript"),
    ...[...(opening ?? []), ...steps].map((found) => step(found, texts)),
  ];
  return make("details", "attempt", make("summary", "", title), ...parts);
}

function select(button) {
  current.tabIndex = -1;
  (current = button).tabIndex = 0;
}

function show(button) {
  if (!button) return;
  const size = grid.dataset.bundle, number = Math.floor(button.value / size);
  // A large file may still be loading. A bundle is whole once something follows it.
  if (document.readyState === "loading" && !byId(`bundle-${number + 1}`)) return void setTimeout(show, 50, button);
  const { texts, cells } = JSON.parse(byId(`bundle-${number}`).textContent);
  const cell = cells[button.value % size];
  const [name, status, verdict, ...effort] = cell.head.map((index) => texts[index]);
  const attempts = cell.attempts.map((found, index) => attempt(found, texts, index ? null : cell.opening));
  if (attempts.length) attempts[0].open = true;
  byId("title").replaceChildren(make("span", `cell ${status}`, `${button.textContent} ${status}`), " ", name);
  pane.replaceChildren(make("p", "verdict", verdict), make("p", "note", effort.join(" · ")), ...attempts);
  select(button);
  history.replaceState(null, "", `#cell=${encodeURI(name)}`);
  if (!dialog.open) dialog.showModal();
  pane.scrollTop = 0;
}

function neighbour(key) {
  const shown = rows.filter((row) => !row.hidden), row = current.closest("tr");
  const own = cellsOf(row), column = own.indexOf(current);
  const from = (offset) => (shown[shown.indexOf(row) + offset] ? cellsOf(shown[shown.indexOf(row) + offset]) : []);
  switch (key) {
    case "ArrowLeft": return own[column - 1] ?? from(-1).at(-1);
    case "ArrowRight": return own[column + 1] ?? from(1)[0];
    case "ArrowUp": return from(-1)[column];
    case "ArrowDown": return from(1)[column];
    case "Home": return own[0];
    case "End": return own.at(-1);
  }
}

function filter() {
  const wanted = byId("find").value.trim().toLowerCase(), trait = byId("only").value;
  for (const row of rows) {
    row.hidden = !row.cells[0].textContent.toLowerCase().includes(wanted) || !row.dataset.traits.includes(trait);
  }
  const shown = rows.filter((row) => !row.hidden);
  byId("matches").textContent = shown.length < rows.length ? `${shown.length} of ${rows.length} tasks` : "";
  if (shown.length && current.closest("tr").hidden) select(cellsOf(shown[0])[0]);
}

function follow() {
  if (!location.hash.startsWith("#cell=")) return;
  show(cellsOf(grid).find((button) => location.hash === `#cell=${encodeURI(nameOf(button))}`));
}

const modified = (event) => event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
grid.onclick = (event) => show(event.target.closest("button"));
grid.onkeydown = (event) => {
  const next = !modified(event) && neighbour(event.key);
  if (!next) return;
  event.preventDefault();
  select(next);
  next.focus();
};
dialog.onkeydown = (event) => {
  if (modified(event) || !/^Arrow(Left|Right)$/.test(event.key)) return;
  show(neighbour(event.key));
  pane.focus();
};
dialog.onclick = (event) => { if (event.target === dialog) dialog.close(); };
dialog.onclose = () => {
  if (dialog.open) return;
  history.replaceState(null, "", location.pathname + location.search);
  current.focus();
};
byId("previous").onclick = () => show(neighbour("ArrowLeft"));
byId("next").onclick = () => show(neighbour("ArrowRight"));
byId("close").onclick = () => dialog.close();
byId("find").oninput = byId("only").onchange = filter;
window.onhashchange = follow;
follow();
