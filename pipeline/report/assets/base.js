const $ = (id) => document.getElementById(id);
const { title, answers, prompts, sessions, queue, unit } = JSON.parse($("data").textContent);

// Each status's sign and name.
const STATUSES = {
  off_topic: ["✕", "Off topic"],
  prompt_echo: ["↺", "Prompt read back"],
  not_english: ["≠", "Not English"],
  unclear: ["?", "Unclear"],
  too_short: ["…", "Too short"],
  no_speech: ["∅", "No speech"],
  error: ["!", "Error"],
  on_topic: ["✓", "On topic"],
};
const FINDINGS = { misplaced: "Another prompt", repeat: "Same speech", retake: "Retake" };

// Children are appended as nodes or as text, never as markup, so users' text stays text.
function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

function draw(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function fill(element, children) {
  const fragment = document.createDocumentFragment();
  for (const child of children) fragment.append(child);
  element.replaceChildren(fragment);
}

const badge = (status) => make("span", { className: `badge ${status}` }, STATUSES[status].join(" "));
const link = (text, onclick) => make("button", { className: "link", onclick }, text);
const number = (value) => value.toLocaleString("en");
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const sentence = (text) => text[0].toUpperCase() + text.slice(1) + ".";
const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const margin = (answer) => (answer.weakest - answer.threshold) / unit;
const isScored = (answer) => answer.score !== undefined;
const isFlagged = (answer) => answer.status !== "on_topic";

for (const owner of [...prompts, ...sessions]) owner.answers = [];
for (const answer of answers) {
  prompts[answer.prompt]?.answers.push(answer);
  sessions[answer.session]?.answers.push(answer);
}
