// Scores are drawn by their distance from the threshold, in the detector's units.
const LOWEST = -6;
const HIGHEST = 16;
const across = (distance, width) => (width * (clamp(distance, LOWEST, HIGHEST) - LOWEST)) / (HIGHEST - LOWEST);

function showAnswer(answer) {
  $("answer").hidden = !answer;
  $("nothing").hidden = Boolean(answer);
  if (answer) {
    const prompt = prompts[answer.prompt];
    const session = sessions[answer.session];
    fill($("heading"), [
      make("h2", {}, answer.id),
      badge(answer.status),
      session ? link(`All answers by ${session.name}`, () => showOnly("by-candidate", answer.session)) : "",
      make("span", { id: "decision", className: "decision" }),
    ]);
    fill($("why"), [make("div", {}, ...explain(answer)), isScored(answer) ? gauge(answer) : ""]);
    $("prompt-title").textContent = prompt ? `Prompt ${prompt.id}` : "No prompt";
    $("context").textContent = prompt?.context ?? "";
    fill($("prompt"), heatMap(prompt?.text ?? "", answer.promptHeat));
    fill($("transcript"), heatMap(answer.text, answer.heat));
    $("legend").hidden = !answer.heat;
    $("reading").scrollTop = 0;
    showChoices(answer);
  }
  loadSound(answer);
}

function explain(answer) {
  const close = answer.doubtful && !answer.findings.length;
  const usual = close
    ? "the answer passed, but its score is close to the threshold"
    : "the answer addresses the prompt";
  return [
    make("p", {}, make("b", {}, sentence(answer.reason || usual))),
    answer.weakest < answer.score &&
      answer.doubtful &&
      make("p", {}, `Without its first sentence, it scores ${answer.weakest.toFixed(2)}.`),
    ...answer.findings.map(([, text, others]) =>
      make(
        "p",
        {},
        sentence(text),
        ...others.map((at) => link(`Open ${answers[at].id}`, () => openAnswer(answers[at]))),
      ),
    ),
  ];
}

function gauge(answer) {
  const [width, score, threshold] = [280, answer.score.toFixed(2), answer.threshold.toFixed(2)];
  const [line, dot] = [across(0, width), across((answer.score - answer.threshold) / unit, width)];
  return draw(
    "svg",
    { id: "gauge", width, height: 52, role: "img", "aria-label": `Score ${score}, threshold ${threshold}` },
    draw("rect", { class: "below", y: 22, width: line, height: 8 }),
    draw("rect", { class: "above", x: line, y: 22, width: width - line, height: 8 }),
    draw("rect", { class: "mark", x: line - 1, y: 17, width: 2, height: 21 }),
    draw("circle", { class: "dot", cx: dot, cy: 26, r: 6 }),
    draw("text", { x: clamp(dot, 30, width - 30), y: 12, "font-weight": "bold" }, `score ${score}`),
    draw("text", { x: line, y: 51 }, `threshold ${threshold}`),
  );
}

function heatMap(text, heat = "") {
  const words = text.split(/\s+/).filter(Boolean);
  return words.flatMap((word, place) => [make("span", { className: `h${heat[place] ?? 0}` }, word), " "]);
}

// The status that each button gives an answer. An error has no verdict to agree with.
function choices(answer) {
  if (answer.status === "error") return {};
  const overrule = isFlagged(answer) ? "on_topic" : "off_topic";
  const flag = isFlagged(answer) && answer.status !== "off_topic" ? "off_topic" : undefined;
  return { confirm: answer.status, overrule, flag };
}

function showChoices(answer) {
  const offered = choices(answer);
  for (const [id, key, verb] of [
    ["confirm", "C", "Confirm"],
    ["overrule", "O", "Overrule"],
    ["flag", "F", "Overrule"],
  ]) {
    const status = offered[id];
    $(id).hidden = !status;
    $(id).setAttribute("aria-pressed", status === decisionOn(answer));
    if (status) fill($(id), [make("kbd", {}, key), ` ${verb}: ${STATUSES[status][1].toLowerCase()}`]);
  }
  $("decision").textContent = describeDecision(answer);
}
