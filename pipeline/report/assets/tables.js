const PAGE = 100;

function table(section, introduction, headings, items, cells) {
  const body = make("tbody");
  const more = make("button", { onclick: extend });
  function extend() {
    const next = items.slice(body.rows.length, body.rows.length + PAGE);
    body.append(...next.map((item) => make("tr", {}, ...cells(item).map((cell) => make("td", {}, cell)))));
    more.textContent = `Show more (${number(items.length - body.rows.length)} left)`;
    more.hidden = body.rows.length === items.length;
  }
  extend();
  const head = make("thead", {}, make("tr", {}, ...headings.map((heading) => make("th", { scope: "col" }, heading))));
  fill(section, [make("p", {}, introduction), items.length ? make("table", {}, head, body) : "", more]);
}

const flags = (owner) => owner.answers.filter(isFlagged).length;
const share = (owner) => flags(owner) / owner.answers.length;
const tight = (text) => make("span", { className: "tight" }, text);

function showCandidates() {
  const chip = (answer) =>
    make(
      "button",
      { className: `badge ${answer.status}`, title: STATUSES[answer.status][1], onclick: () => openAnswer(answer) },
      `${STATUSES[answer.status][0]} ${(prompts[answer.prompt]?.id ?? "").slice(0, 12)}`,
    );
  table(
    $("candidates"),
    sessions.length
      ? "Sessions to review come first. One flag among many answers is often chance, so each is weighed as a whole."
      : "These answers name no candidate. Add a candidate column to the manifest to see sessions here.",
    ["Candidate", "Review", "Why", "Given", "Missing", "Speaking", "Answers"],
    sessions.toSorted((a, b) => b.review - a.review || share(b) - share(a)),
    (session) => [
      link(session.name, () => showOnly("by-candidate", sessions.indexOf(session))),
      session.review ? make("b", { className: "warning tight" }, "▲ Yes") : "No",
      session.reason.replace(/\b[a-z]+_[a-z]+(?=[,)])/g, (name) => STATUSES[name]?.[1].toLowerCase() ?? name),
      number(session.given),
      session.missing ? number(session.missing.length) : "–",
      session.seconds === null ? "–" : clock(session.seconds),
      make("div", { className: "bar" }, ...session.answers.slice(0, 40).map(chip), session.answers.length > 40 && "…"),
    ],
  );
}

function histogram(prompt) {
  const [step, height, counts] = [12, 36, Array(HIGHEST - LOWEST).fill(0)];
  const scored = prompt.answers.filter(isScored);
  for (const answer of scored) counts[clamp(Math.floor(margin(answer)), LOWEST, HIGHEST - 1) - LOWEST]++;
  const [width, tallest] = [step * counts.length, Math.max(...counts)];
  const bar = (count, bin) => {
    const size = count && Math.max(2, (height * count) / tallest);
    const shape = { x: step * bin + 1, y: height - size, width: step - 2, height: size };
    return draw(
      "rect",
      { class: bin < -LOWEST ? "below" : "above", ...shape },
      draw("title", {}, counted(count, "answer")),
    );
  };
  const below = scored.filter((answer) => margin(answer) < 0).length;
  return draw(
    "svg",
    { width, height, role: "img", "aria-label": `${below} of ${scored.length} scores are below the threshold` },
    ...counts.map(bar),
    draw("rect", { class: "mark", y: height, width, height: 0.5 }),
    draw("rect", { class: "mark", x: across(0, width) - 1, y: -2, width: 2, height: height + 6 }),
  );
}

function showPrompts() {
  const percent = (part) => `${(100 * part).toFixed(1)}%`;
  const warning = "▲ Flagged far more often than the rest. Check its wording, and which answers were matched to it.";
  table(
    $("prompts"),
    `${percent(share({ answers }))} of all answers are flagged. In each chart, scores left of the line are below the threshold.`,
    ["Prompt", "Wording", "Answers", "Flagged", "Scores, low to high"],
    prompts.toSorted((a, b) => b.outlier - a.outlier || share(b) - share(a)),
    (prompt) => [
      link(prompt.id, () => showOnly("by-prompt", prompts.indexOf(prompt))),
      make("div", {}, prompt.text, prompt.outlier && make("p", { className: "warning" }, warning)),
      number(prompt.answers.length),
      tight(`${number(flags(prompt))} (${percent(share(prompt))})`),
      histogram(prompt),
    ],
  );
}
