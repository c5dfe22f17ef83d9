// Plays one answer, which may be a span of a longer file. Positions count from the answer's start.
const audio = $("audio");
// A report that was set aside in earlier/NAME/ has its own clips, and is two folders further from the recordings.
const HOME = /\/earlier\/[^/]+\/[^/]+$/.test(location.pathname) ? "../../" : "";
let sound, untried, stopper;

const duration = () => (sound.end ?? (Number.isFinite(audio.duration) ? audio.duration : sound.start)) - sound.start;
const position = () => Math.max(audio.currentTime - sound.start, 0);
const isOver = () => sound.end !== null && audio.currentTime >= sound.end - 0.02;

function loadSound(answer) {
  audio.pause();
  sound = answer?.sound;
  untried = [...(sound?.urls ?? [])];
  if (sound) return tryNextUrl();
  audio.removeAttribute("src");
  audio.load();
  showSilence(answer?.text || answer?.reason ? "There is no audio to play." : "");
}

function tryNextUrl() {
  const url = untried.shift();
  if (!url) return showSilence(`The audio is no longer at ${decodeUrl(sound.urls.at(-1))}`);
  showSilence("");
  audio.src = url.startsWith("file:") || sound.urls.length === 1 ? url : HOME + url;
  audio.currentTime = sound.start;
  showPosition();
}

function decodeUrl(url) {
  try {
    return decodeURIComponent(url.replace("file://", ""));
  } catch {
    return url;
  }
}

function showSilence(text) {
  $("silent").textContent = text;
  $("player").hidden = !sound || Boolean(text);
  $("transcript").classList.toggle("timed", !$("player").hidden && sound.words.length > 0);
}

function playFrom(seconds) {
  if ($("player").hidden) return;
  if (seconds !== undefined) audio.currentTime = sound.start + Math.max(seconds, 0);
  audio.play().catch(() => {}); // a failure to load is reported by the error event
}

function togglePlay() {
  if (!audio.paused) audio.pause();
  else if (sound) playFrom(audio.ended || isOver() ? 0 : undefined);
}

// Time updates come only four times a second, which is late enough to let the next speaker be heard.
function stopAtEnd() {
  clearTimeout(stopper);
  if (!sound || audio.paused || sound.end === null) return;
  if (isOver()) audio.pause();
  else stopper = setTimeout(stopAtEnd, (1000 * (sound.end - audio.currentTime)) / audio.playbackRate);
}

function showPosition() {
  if (!sound) return;
  $("play").textContent = audio.paused ? "▶ Play" : "❚❚ Pause";
  Object.assign($("seek"), { max: duration(), value: position() });
  $("clock").textContent = `${clock(Math.min(position(), duration()))} / ${clock(duration())}`;
  const spoken = audio.paused ? -1 : sound.words.findLastIndex((start) => start <= 100 * position() + 15);
  $("transcript").querySelector("[aria-current]")?.removeAttribute("aria-current");
  $("transcript").children[spoken]?.setAttribute("aria-current", "true");
}

for (const event of ["timeupdate", "play", "pause", "durationchange", "ratechange"]) {
  audio.addEventListener(event, () => {
    stopAtEnd();
    showPosition();
  });
}
audio.onerror = () => sound && tryNextUrl();
$("play").onclick = togglePlay;
$("seek").oninput = () => (audio.currentTime = sound.start + Number($("seek").value));
for (const option of $("speed").options) Object.assign(option, { value: option.text, text: `${option.text}×` });
$("speed").onchange = () => (audio.defaultPlaybackRate = audio.playbackRate = Number($("speed").value));
$("transcript").onclick = ({ target }) => {
  const start = sound?.words[[...$("transcript").children].indexOf(target)];
  if (start !== undefined) playFrom(start / 100 - 0.15); // recognisers mark a word a moment after it begins
};
