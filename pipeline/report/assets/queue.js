const ROW = 56; // as in the style sheet
const FILTERS = ["search", "by-status", "by-prompt", "by-candidate"];
const ordered = queue.map((place) => answers[place]);
const undoable = [];
let shown = [];
let current;

const SELECTIONS = {
  "": ["Any status", () => true],
  doubtful: ["Flagged or doubtful", (answer) => answer.doubtful],
  open: ["Still to review", (answer) => answer.doubtful && answer.status !== "error" && !decisionOn(answer)],
  decided: ["Reviewed", decisionOn],
};
for (const [status, [, name]] of Object.entries(STATUSES)) SELECTIONS[status] = [name, (a) => a.status === status];
for (const [kind, name] of Object.entries(FINDINGS))
  SELECTIONS[kind] = [name, (a) => a.findings.some(([k]) => k === kind)];

function haystack(answer) {
  const prompt = prompts[answer.prompt];
  const parts = [answer.id, answer.text, answer.reason, prompt?.id, prompt?.text, sessions[answer.session]?.name];
  return (answer.haystack ??= parts.join(" ").toLowerCase());
}

function filter() {
  const [search, status, prompt, session] = FILTERS.map((id) => $(id).value);
  const terms = search.toLowerCase().split(/\s+/).filter(Boolean);
  shown = ordered.filter(
    (answer) =>
      SELECTIONS[status][1](answer) &&
      (prompt === "" || answer.prompt === Number(prompt)) &&
      (session === "" || answer.session === Number(session)) &&
      terms.every((term) => haystack(answer).includes(term)),
  );
  $("count").textContent = `${counted(shown.length, "answer")}, most doubtful first`;
  $("clear").hidden = !(search || status || prompt || session);
  for (const button of $("totals").children) button.setAttribute("aria-pressed", button.value === status);
  $("rows").style.height = `${ROW * shown.length}px`;
  $("scroller").scrollTop = 0;
  select(shown[0]);
}

function showOnly(id, value) {
  for (const other of FILTERS) $(other).value = other === id ? value : "";
  showView("queue");
  filter();
}

function openAnswer(answer) {
  showView("queue");
  if (!shown.includes(answer)) showOnly();
  select(answer);
}

function select(answer) {
  if (answer !== current || !answer) showAnswer(answer);
  current = answer;
  const [scroller, top] = [$("scroller"), ROW * shown.indexOf(answer)];
  scroller.scrollTop = clamp(scroller.scrollTop, top + 2 * ROW - scroller.clientHeight, top);
  showRows();
}

function move(steps) {
  select(shown[clamp(shown.indexOf(current) + steps, 0, shown.length - 1)]);
}

// Only the rows in sight exist, so the list costs the same at any length.
function showRows() {
  const first = Math.max(Math.floor($("scroller").scrollTop / ROW) - 5, 0);
  const rows = shown.slice(first, first + Math.ceil($("scroller").clientHeight / ROW) + 10).map((answer, place) => {
    const found = answer.findings.map(([kind]) => FINDINGS[kind]).join(", ");
    const row = make(
      "div",
      { className: decisionOn(answer) ? "row decided" : "row", role: "option", onclick: () => select(answer) },
      make("b", {}, answer.id),
      badge(answer.status),
      make("span", { className: "quiet" }, answer.text.slice(0, 120) || answer.reason),
      make("span", { className: decisionOn(answer) ? "decision" : "quiet" }, describeDecision(answer) || found),
    );
    row.setAttribute("aria-selected", answer === current);
    row.style.top = `${ROW * (first + place)}px`;
    return row;
  });
  fill($("rows"), rows);
}

function decide(choice) {
  const status = current && choices(current)[choice];
  if (!status) return current?.status === "error" && move(1); // such a row has nothing to decide
  undoable.push([current, decisionOn(current)]);
  storeDecision(current, status);
  move(1);
  showProgress();
}

// Takes back the last decision made since the page was opened or, failing that, the one on this answer.
function undo() {
  const [answer, before] = undoable.pop() ?? [current];
  if (!answer) return;
  storeDecision(answer, before);
  openAnswer(answer);
  showProgress();
}

function showProgress() {
  const [reviewed, left] = ["decided", "open"].map((name) => answers.filter(SELECTIONS[name][1]).length);
  $("progress").textContent = `${number(reviewed)} reviewed, ${number(left)} to go`;
  $("export").disabled = !reviewed;
  if (current) showChoices(current);
  showRows();
}

function showView(name) {
  for (const button of document.querySelectorAll("nav button")) {
    button.setAttribute("aria-pressed", button.dataset.view === name);
    $(button.dataset.view).hidden = button.dataset.view !== name;
  }
  if (name === "queue") return showRows();
  audio.pause();
  if (!$(name).firstChild) ({ candidates: showCandidates, prompts: showPrompts })[name]();
}

const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  arrowdown: () => move(1),
  arrowup: () => move(-1),
  c: () => decide("confirm"),
  o: () => decide("overrule"),
  f: () => decide("flag"),
  u: undo,
  " ": togglePlay,
  "/": () => $("search").select(),
};

function onKey(event) {
  const [key, target] = [event.key.toLowerCase(), event.target];
  if (target.matches("#search, select")) {
    if (key === "escape" || (key === "enter" && target.id === "search")) {
      event.preventDefault();
      target.blur();
    }
    return;
  }
  const pressesButton = key === " " && target.matches("button");
  if (event.ctrlKey || event.metaKey || event.altKey || $("queue").hidden || pressesButton || !KEYS[key]) return;
  event.preventDefault();
  if (!event.repeat || /^(j|k|arrow)/.test(key)) KEYS[key](); // a key held down must not decide a run of answers
}

function start() {
  document.title = $("title").textContent = `Review of ${title}`;
  const reviewed = sessions.filter((session) => session.review).length;
  $("headline").append(
    make("b", {}, `${number(flags({ answers }))} of ${counted(answers.length, "answer")}`),
    " flagged. ",
    sessions.length
      ? link(`${number(reviewed)} of ${counted(sessions.length, "session")} to review`, () => showView("candidates"))
      : "",
  );
  for (const [value, [sign, name]] of Object.entries(STATUSES)) {
    const count = answers.filter(SELECTIONS[value][1]).length;
    const onclick = () => showOnly("by-status", $("by-status").value === value ? "" : value);
    if (count)
      $("totals").append(
        make("button", { className: `badge ${value}`, value, onclick }, `${sign} ${name} ${number(count)}`),
      );
  }
  if (prompts.some((prompt) => prompt.outlier)) {
    const count = counted(prompts.filter((prompt) => prompt.outlier).length, "prompt");
    $("totals").after(link(`▲ ${count} flagged far more often than the rest`, () => showView("prompts")));
  }
  const offered = Object.entries(SELECTIONS).filter(
    ([name, [, test]]) => ["open", "decided"].includes(name) || answers.some(test),
  );
  fill(
    $("by-status"),
    offered.map(([value, [name]]) => new Option(name, value)),
  );
  fill($("by-prompt"), [
    new Option("Any prompt", ""),
    ...prompts.map((p, at) => new Option(`${p.id}: ${p.text.slice(0, 60)}`, at)),
  ]);
  fill($("by-candidate"), [new Option("Any candidate", ""), ...sessions.map((s, at) => new Option(s.name, at))]);

  for (const id of FILTERS) $(id).oninput = filter;
  for (const id of ["confirm", "overrule", "flag"]) $(id).onclick = () => decide(id);
  for (const button of document.querySelectorAll("nav button")) button.onclick = () => showView(button.dataset.view);
  $("undo").onclick = undo;
  $("clear").onclick = () => showOnly();
  $("export").onclick = exportDecisions;
  $("scroller").onscroll = window.onresize = showRows;
  document.onkeydown = onKey;
  // A control that was used with the mouse gives the keys back, or Space would press it again.
  let byMouse = false;
  document.addEventListener("pointerdown", () => (byMouse = true));
  document.addEventListener("keydown", () => (byMouse = false));
  document.addEventListener("click", ({ target }) => byMouse && target.closest("button")?.blur());
  document.addEventListener("change", ({ target }) => byMouse && target.blur());
  window.onstorage = () => {
    loadDecisions();
    showProgress();
  };
  loadDecisions();
  showOnly();
  showProgress();
}

start();
