// The game's page: which match it shows, its menu and its keys. The address names the match, so a reload finds it.

const GONE = 404;

async function request(path, body, options = {}) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: body instanceof Blob ? body : JSON.stringify(body) };
  const response = await fetch(path, { ...(body ? post : {}), ...options }).catch(() => {
    throw new Error("The server does not answer. Is soccero play still running?");
  });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

let table = null;
const isCovered = () => document.querySelector("dialog[open]") !== null;
const decision = new Decision();
const coach = new Coach();
const cursor = new Cursor((square, byFinger) => table?.decide(() => table.clickSquare(square, byFinger)));
const setup = new Setup(DATA, async (order) => {
  const { key } = await request("/matches", { ...order, replaces: table?.key ?? "" });
  await sitDown(key);
  location.hash = key;
});

async function sitDown(key) {
  const view = await request(`/matches/${encodeURIComponent(key)}`);
  if (table) table.stage.showing += 1;
  table = new Table(key, view);
  table.restore(view);
  localStorage.setItem("match", key);
}

/** Without a match in the address, the last one stands behind the dialog, so that it is never out of reach. */
async function followAddress() {
  const key = location.hash.slice(1);
  try {
    if (key && key !== table?.key) await sitDown(key);
    if (key) return setup.close();
  } catch (error) {
    setup.warn(error.status === GONE ? `${error.message} Start a new one.` : error.message);
  }
  if (!table && localStorage.getItem("match")) await sitDown(localStorage.getItem("match")).catch(() => localStorage.removeItem("match"));
  if (!table) new Stage(DATA.ground).show(DATA.frame);
  setup.open();
}

function onKey(event) {
  const key = event.key.toLowerCase();
  const commands = {
    "enter": () => table.decide(() => table.enter()),
    " ": () => table.decide(() => table.enter()),
    "escape": () => table.queue(() => table.escape()),
    "u": () => table.queue(() => table.undo()),
    ...Object.fromEntries([1, 2, 3, 4].map((place) => [place, () => table.pressKey(place)])),
  };
  if (event.repeat && key === "enter") event.preventDefault();
  if (!table || isTyping(event) || !(Cursor.movesWith(key) || Object.hasOwn(commands, key))) return;
  event.preventDefault();
  byId("pitch").focus({ preventScroll: true });
  if (Cursor.movesWith(key)) table.queue(() => cursor.move(key, event.shiftKey));
  else if (!event.repeat) commands[key]();
}

byId("new").addEventListener("click", () => setup.open());
byId("help").addEventListener("click", () => byId("guide").showModal());
byId("undo").addEventListener("click", () => table.queue(() => table.undo()));
byId("setup").addEventListener("close", () => {
  if (byId("setup").open) return;
  if (!table) return setup.open(); // there is nothing behind it to go back to
  location.hash = table.key;
  table.work();
});
byId("speed").value = sessionStorage.getItem("speed") ?? byId("speed").value;
byId("speed").addEventListener("change", () => sessionStorage.setItem("speed", byId("speed").value));
addEventListener("keydown", onKey);
addEventListener("hashchange", followAddress);
document.addEventListener("visibilitychange", () => table?.tick());
UPRIGHT.addEventListener("change", () => {
  table?.stage.rebuild();
  table?.queue(() => table.drawDecision());
});
setInterval(() => table?.tick(), 200);
followAddress().then(() => table?.work());
