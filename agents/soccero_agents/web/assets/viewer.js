// The replay viewer.

const { frames, ground } = DATA;
const stage = new Stage(ground);
const links = new Links(DATA.links);
const last = frames.length - 1;
const goals = frames.flatMap((frame, index) => (frame.goal ? [index] : []));
const lines = frames.flatMap((frame, index) =>
  frame.remarks.filter(({ kind }) => kind !== "detail").map((remark) => ({ index, button: remarkLine("button", remark) })));
let position = 0;
let playback = null; // stands for the run of `play` that is in charge

function drawControls() {
  byId("scrubber").value = position;
  byId("counter").textContent = `Move ${frames[position].move} of ${frames[last].move}`;
  byId("scrubber").setAttribute("aria-valuetext", `${byId("counter").textContent}, ${frames[position].clock}`);
  byId("notation").textContent = frames[position].notation ?? "";
  byId("situation").textContent = frames[position].situation;
  byId("toggle").textContent = playback ? "Pause" : position === last && last > 0 ? "Again" : "Play";
  links.show(frames[position]);
  keepInAddress("move", frames[position].move);
  byId("previous-goal").setAttribute("aria-disabled", !goals.some((goal) => goal < position));
  byId("next-goal").setAttribute("aria-disabled", !goals.some((goal) => goal > position));
  const current = lines.findLast(({ index }) => index <= position)?.button;
  const list = byId("remarks");
  if (!current?.hasAttribute("aria-current")) list.scrollTop = current ? current.offsetTop - list.clientHeight / 2 : 0;
  for (const { index, button } of lines) {
    button.classList.toggle("to-come", index > position);
    if (button === current) button.setAttribute("aria-current", "true");
    else button.removeAttribute("aria-current");
  }
}

function jump(index) {
  playback = null;
  position = Math.max(0, Math.min(last, index));
  stage.show(frames[position]);
  drawControls();
}

/** Show the move that leads to a frame, and stop there. */
function watchMove(index) {
  if (index === undefined || index > last) return;
  jump(index - 1);
  position = index;
  drawControls();
  stage.play(frames[index]);
}

async function togglePlayback() {
  if (playback) return jump(position);
  jump(position === last ? 0 : position);
  const mine = (playback = {});
  while (playback === mine && position < last) {
    position += 1;
    drawControls();
    await stage.play(frames[position]);
  }
  if (playback === mine) jump(position);
}

const openAddress = () => jump(frames.findLastIndex(({ move }) => move <= numberInAddress("move")));

const COMMANDS = {
  "toggle": [" ", togglePlayback],
  "back": ["arrowleft", () => jump(position - 1)],
  "forward": ["arrowright", () => watchMove(position + 1)],
  "previous-goal": ["p", () => watchMove(goals.findLast((goal) => goal < position))],
  "next-goal": ["n", () => watchMove(goals.find((goal) => goal > position))],
};
const KEYS = { ...Object.fromEntries(Object.values(COMMANDS)), home: () => jump(0), end: () => jump(last) };

for (const [id, [, command]] of Object.entries(COMMANDS)) byId(id).addEventListener("click", command);
addEventListener("keydown", (event) => {
  const command = KEYS[event.key.toLowerCase()];
  if (!command || isTyping(event)) return;
  event.preventDefault();
  command();
});
for (const { index, button } of lines) {
  button.addEventListener("click", () => watchMove(index));
  byId("remarks").append(html("li", {}, button));
}
for (const goal of goals) {
  const side = Number(frames[goal].score[1] > frames[goal - 1].score[1]);
  const title = frames[goal].remarks.find(({ kind }) => kind === "goal").text;
  const marker = html("button", { title, "aria-label": title }, svg("svg", { viewBox: "-.6 -.6 1.2 1.2" }, shirt(ground, side, null)));
  marker.style.left = `${(100 * goal) / last}%`;
  marker.addEventListener("click", () => watchMove(goal));
  byId("goals").append(marker);
}
byId("scrubber").max = last;
byId("scrubber").addEventListener("input", (event) => jump(Number(event.target.value)));
byId("rules").textContent = ground.rules;
UPRIGHT.addEventListener("change", () => stage.rebuild());
addEventListener("hashchange", openAddress);
openAddress();
