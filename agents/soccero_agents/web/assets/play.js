// The game: sends clicks to the server, and shows what it answers. The address names the match, so a reload finds it.

const STALE = 409, GONE = 404;
const MAIN_BUTTONS = ["ONE", "TWO", "SHOOT", "KICK", "HEAD"];
const COACH_PAUSE = 700; // milliseconds in which to read the overlay before a manager moves

async function request(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, body ? post : {}).catch(() => {
    throw new Error("The server does not answer. Is soccero play still running?");
  });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

/** One match on this page. Once another has taken its place, it does nothing more. */
class Table {
  constructor(key, view) {
    const { ground, people, sandglass } = view;
    Object.assign(this, { key, people, sandglass, path: `/matches/${key}`, busy: false });
    this.paused = this.watching && sessionStorage.getItem("paused") === key;
    this.stage = new Stage(ground, Number(people[1] && !people[0]));
    byId("download").href = `${this.path}/replay.json`;
    byId("review").href = `${this.path}/replay.html`;
    Object.assign(cursor, { stage: this.stage, square: undefined });
  }

  get watching() {
    return !this.people.includes(true);
  }

  /** Show the whole match as it stands. */
  restore(view) {
    this.stage.show(view.frame);
    byId("remarks").replaceChildren();
    this.note(view.remarks);
    this.accept(view);
  }

  note(remarks) {
    for (const remark of remarks) if (remark.kind !== "detail") byId("remarks").prepend(remarkLine("li", remark));
  }

  /** Do one thing at a time, and then let the managers move until a person has to decide. */
  async work(task) {
    if (this.busy || table !== this) return;
    this.setBusy(true);
    byId("refusal").textContent = "";
    try {
      await task().catch((error) => this.recover(error));
      while (table === this && this.isDue()) await this.advance().catch((error) => this.recover(error));
      await this.consultCoach();
    } catch (error) {
      if (table !== this) return;
      byId("refusal").textContent = error.message;
      if (!this.status.choice && !this.status.over) this.setPaused(true);
      if (this.isDue()) this.deadline = null;
    }
    if (table === this) this.setBusy(false);
  }

  setBusy(busy) {
    this.busy = busy;
    byId("decision").setAttribute("aria-busy", busy);
  }

  /** After a stale request, which has changed nothing, catch up with the server. */
  async recover(error) {
    if (error.status !== STALE) throw error;
    const view = await request(this.path);
    if (table === this) this.restore(view);
  }

  /** Whether the server has something to do: a manager's move, or turning the sandglass. */
  isDue() {
    const { over, choice, secondsLeft } = this.status;
    if (over || byId("setup").open) return false;
    return choice ? Boolean(this.sandglass) && (secondsLeft === null || this.secondsLeft() === 0) : !this.paused;
  }

  async advance() {
    if (!this.status.choice && coaching()) {
      await this.consultCoach();
      await wait(COACH_PAUSE * this.stage.pace);
    }
    await this.send("advance", {}, true);
  }

  async send(verb, click, linger) {
    const answer = await request(`${this.path}/${verb}`, { version: this.status.version, ...click });
    // A person has already seen himself pick a player, so only the end of his choice is played.
    const frames = answer.frames.filter((frame) => linger || frame.move === answer.frames.at(-1).move);
    for (const frame of frames) {
      if (table !== this) return;
      cursor.offer([]);
      clearOdds(this.stage.pitch);
      await this.stage.play(frame, linger || Boolean(frame.run));
      if (table === this) this.note(frame.remarks);
    }
    if (table === this) this.accept(answer);
  }

  click(click) {
    return this.work(() => this.send("click", click, false));
  }

  accept(status) {
    this.status = status;
    this.deadline = status.secondsLeft === null ? null : performance.now() + 1000 * status.secondsLeft;
    this.drawDecision();
  }

  drawDecision() {
    const { choice, over, version } = this.status;
    const { frame, ground, pitch } = this.stage;
    const name = ground.names[frame.toMove];
    byId("decision").classList.toggle("yours", Boolean(choice));
    byId("decision").dataset.version = version;
    byId("whose").textContent = over ? "Full time" : name === "You" ? "Your move" : `${name} to move`;
    byId("heading").textContent = choice?.heading ?? frame.situation;
    byId("advice").textContent = choice?.advice ?? "";
    byId("banner").hidden ||= Boolean(choice);
    if (choice) pitch.light([...choice.targets, ...(choice.picked === null ? [] : [{ square: choice.picked, kind: "picked" }])]);
    cursor.offer(choice?.targets ?? []);
    this.drawButtons();
  }

  drawButtons() {
    const { choice, over } = this.status;
    const row = byId("buttons");
    const hadFocus = row.contains(document.activeElement);
    let offers = (choice?.buttons ?? []).map((offer) => ({ ...offer, act: () => this.click({ button: offer.name }) }));
    if (over) {
      offers = [{ name: "again", label: "New match", act: () => setup.open(true) }, { name: "review", label: "Watch the replay", act: () => byId("review").click() }];
    } else if (!choice && (this.watching || this.paused)) {
      offers = [{ name: "pause", label: this.paused ? "Play on" : "Pause", act: () => this.togglePause() }];
      if (this.paused) offers.push({ name: "step", label: "One move", act: () => this.work(() => this.send("advance", {}, true)) });
    }
    // The pause button outlives the moves, so that a click on it is not lost between press and release.
    const signature = JSON.stringify([this.key, offers]);
    if (signature === row.dataset.signature) return;
    row.dataset.signature = signature;
    row.classList.toggle("steady", !choice);
    row.replaceChildren(...offers.map(({ name, label, hint = "", allowed = true, act }, index) => {
      const main = allowed && (choice ? MAIN_BUTTONS.includes(name) : index === 0);
      const button = html("button", { class: main ? "primary" : "", "data-name": name, "aria-disabled": !allowed, "aria-keyshortcuts": index + 1 },
        html("kbd", { "aria-hidden": true }, index + 1), label, html("small", {}, hint));
      button.addEventListener("click", (event) => (event.detail < 2 || name === "step") && act());
      return button;
    }));
    if (hadFocus) (row.firstChild ?? byId("pitch")).focus({ preventScroll: true });
  }

  setPaused(paused) {
    this.paused = paused;
    sessionStorage.setItem("paused", paused ? this.key : "");
    this.drawButtons();
  }

  togglePause() {
    this.setPaused(!this.paused);
    this.carryOn();
  }

  carryOn() {
    return this.work(async () => {});
  }

  async consultCoach() {
    if (!coaching()) return;
    const advice = await request(`${this.path}/coach`);
    if (table === this && coaching() && advice.version === this.status.version) drawCoach(this.stage.pitch, advice);
  }

  secondsLeft() {
    return this.deadline === null ? null : Math.max(0, (this.deadline - performance.now()) / 1000);
  }

  drawSandglass() {
    const left = this.secondsLeft();
    byId("sandglass").hidden = !this.sandglass;
    byId("seconds").textContent = left === null ? "" : `${Math.ceil(left)} s`;
    byId("sand").style.width = percent((left ?? 0) / (this.sandglass ?? 1));
    if (left === 0 && this.isDue()) this.carryOn();
  }
}

let table = null;
const coaching = () => byId("coach-switch").getAttribute("aria-pressed") === "true";
const cursor = new Cursor((square) => table?.click({ square }));
const setup = new Setup(DATA, async (order) => {
  const { key } = await request("/matches", { ...order, replaces: table?.key ?? "" });
  location.hash = key;
});

async function openMatch() {
  const key = encodeURIComponent(location.hash.slice(1));
  if (!key) {
    if (!table) new Stage(DATA.ground).show(DATA.frame);
    return setup.open(Boolean(table));
  }
  try {
    const view = await request(`/matches/${key}`);
    if (table) table.stage.showing += 1;
    table = new Table(key, view);
    table.restore(view);
    byId("setup").close();
    table.carryOn();
  } catch (error) {
    setup.open(Boolean(table), error.status === GONE ? `${error.message} Start a new one.` : error.message);
  }
}

function setCoaching(on) {
  byId("coach-switch").setAttribute("aria-pressed", on);
  byId("coach").hidden = !on;
  sessionStorage.setItem("coach", on ? "on" : "");
  if (table) clearOdds(table.stage.pitch);
  table?.carryOn();
}

byId("new").addEventListener("click", () => setup.open(Boolean(table)));
byId("help").addEventListener("click", () => byId("guide").showModal());
byId("coach-switch").addEventListener("click", () => setCoaching(!coaching()));
byId("setup").addEventListener("close", () => table?.carryOn());
byId("speed").value = sessionStorage.getItem("speed") ?? byId("speed").value;
byId("speed").addEventListener("change", () => sessionStorage.setItem("speed", byId("speed").value));
addEventListener("keydown", (event) => {
  if (isTyping(event)) return;
  if (event.repeat) return event.key === "Enter" && event.preventDefault();
  if (event.key === "Escape") document.querySelector("#buttons [data-name=BACK]")?.click();
  else if (/^[1-9]$/.test(event.key)) byId("buttons").children[event.key - 1]?.click();
});
addEventListener("hashchange", openMatch);
UPRIGHT.addEventListener("change", () => {
  if (!table) return;
  table.stage.rebuild();
  if (!table.busy) table.work(async () => table.drawDecision());
});
setInterval(() => table?.drawSandglass(), 200);
setCoaching(Boolean(sessionStorage.getItem("coach")));
openMatch();
