// A decision is the status that the reviewer gave. Its key is a digest of the answer's id, content and prompt, so it
// outlives a rerun or a move, and never lands on another day's answer of the same name.
const STORED = "offtopic.v1.";
const decisions = new Map();

function loadDecisions() {
  try {
    const stored = Object.entries(localStorage).filter(([key, status]) => key.startsWith(STORED) && status in STATUSES);
    decisions.clear();
    for (const [key, status] of stored) decisions.set(key.slice(STORED.length), status);
  } catch {
    $("unsaved").hidden = false;
  }
}

function storeDecision(answer, status) {
  if (status) decisions.set(answer.key, status);
  else decisions.delete(answer.key);
  try {
    if (status) localStorage.setItem(STORED + answer.key, status);
    else localStorage.removeItem(STORED + answer.key);
  } catch {
    $("unsaved").hidden = false;
  }
}

const decisionOn = (answer) => decisions.get(answer.key);

function describeDecision(answer) {
  const status = decisionOn(answer);
  if (!status) return "";
  return status === answer.status ? "Confirmed" : `Overruled: ${STATUSES[status][1].toLowerCase()}`;
}

// As pipeline/tables.py writes a cell, so that a spreadsheet does not run it.
function csvCell(text) {
  const runs = /^'*[\s\x1c-\x1f\x85]*[=+\-@\t\r]/.test(text) && !/^-?\d+(\.\d+)?([eE][-+]?\d+)?$/.test(text);
  return `"${runs ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

// Agreeing that an answer is silent or garbled says nothing about its topic, so it gets no label.
function exportDecisions() {
  const label = (status) => (status === "on_topic" || status === "off_topic" ? status : "");
  const line = (answer) => `${csvCell(answer.id)},${label(decisionOn(answer))},${answer.check}\r\n`;
  const lines = answers.filter(decisionOn).map(line);
  const href = URL.createObjectURL(new Blob(["\ufeffid,label,check\r\n", lines.join("")], { type: "text/csv" }));
  make("a", { href, download: "decisions.csv" }).click();
}
