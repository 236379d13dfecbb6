// One match on this page: sends presses to the server in order, and shows what it answers.

const STALE = 409, REFUSED = 422;
const MAIN_BUTTONS = ["ONE", "TWO", "SHOOT", "KICK", "HEAD"];
// In milliseconds at normal speed: to undo a move before a manager rolls, and to read the coach before a manager moves.
const GRACE = 900, COACH_PAUSE = 700;

/** Once another has taken its place, it does nothing more. */
class Table {
  constructor(key, view) {
    const { ground, people } = view;
    Object.assign(this, { key, people, path: `/matches/${key}`, busy: false, failed: false, waiting: [], lookingBack: false });
    this.paused = this.watching && sessionStorage.getItem("paused") === key;
    this.stage = new Stage(ground, { nearSide: Number(people[1] && !people[0]) });
    this.glass = new Sandglass(view.sandglass);
    byId("download").href = `${this.path}/replay.json`;
    byId("review").href = `${this.path}/replay.html`;
    Object.assign(cursor, { stage: this.stage, square: undefined });
    decision.refuse("");
  }

  get watching() {
    return !this.people.includes(true);
  }

  /** Whether something else is in front of the board. */
  get covered() {
    return this.lookingBack || document.querySelector("dialog[open]") !== null;
  }

  /** Show the whole match as it stands. */
  restore(view) {
    if (table !== this) return;
    Object.assign(this, { status: null, lookingBack: false });
    coach.clear(this);
    this.stage.show(view.frame);
    byId("remarks").replaceChildren();
    this.note(view.remarks);
    this.accept(view);
  }

  note(remarks) {
    for (const remark of remarks) if (remark.kind !== "detail") byId("remarks").prepend(remarkLine("li", remark));
  }

  // Presses

  /** A press that comes while another is under way waits its turn. */
  queue(task) {
    this.waiting.push(task);
    this.failed = false;
    return this.work();
  }

  /** A press that is a part of a person's move. One made in a manager's turn is not saved up for the next. */
  decide(task) {
    if (this.lookingBack) return this.queue(() => this.reload());
    if (this.status.choice) return this.queue(task);
    decision.refuse(this.status.over ? "The match is over." : "It is not your turn.");
  }

  /** A press on a button is meant for the move that was showing, and not for the next. */
  point(task) {
    const { moves } = this.status;
    return this.decide(() => this.status.moves === moves && task());
  }

  /** A move that lets go of the ball waits for Confirm. A finger hides what it hits, so its first tap only shows any other. */
  async clickSquare(square, byFinger) {
    const target = cursor.target(square);
    const showsFirst = byFinger && target?.commits && decision.asked?.square !== square;
    if (!target?.question && !showsFirst) return this.click({ square });
    decision.ask(target.question ?? `${target.words}?`, { square });
    byId("pitch").toggleAttribute("data-repeats", !target.question);
    cursor.point(square, true);
  }

  async clickButton({ name, question }) {
    if (question) decision.ask(question, { button: name });
    else await this.click({ button: name });
  }

  async confirm() {
    if (decision.asked) await this.click(decision.asked);
  }

  /** A number key means the button that is in its place once the presses before it are done. */
  pressKey(place) {
    if (!this.status.choice || this.lookingBack) return decision.at(place) ? decision.at(place).act() : this.decide();
    this.queue(async () => {
      const button = this.status.choice?.buttons.find((each) => each.place === place);
      if (button) await this.clickButton(button);
    });
  }

  async enter() {
    if (decision.asked) await this.confirm();
    else if (cursor.held) await this.clickSquare(cursor.square, false);
  }

  /** Pointing elsewhere is a no to any question, so that Enter does what the page shows. */
  moveCursor(key, far) {
    decision.withdraw();
    cursor.move(key, far);
  }

  async escape() {
    if (this.lookingBack) await this.reload();
    else if (decision.asked) this.drawDecision();
    else if (this.status.choice && this.status.choice.picked !== null) await this.click({ button: "BACK" });
  }

  async undo() {
    decision.refuse("");
    this.restore(await request(`${this.path}/undo`, { version: this.status.version }));
  }

  /** Show the position of a person's last choice, with what he played and what was better. The match waits. */
  async lookBack() {
    decision.refuse("");
    byId("whose").textContent = "Looking back…";
    await this.holdSandglass();
    const review = await request(`${this.path}/review`).finally(() => table === this && this.drawDecision());
    if (table !== this) return;
    this.lookingBack = true;
    coach.clear(this);
    cursor.offer([]);
    this.stage.show({ ...review.frame, caption: review.frame.situation });
    decision.say({ whose: "Looking back", heading: review.verdict }, true);
    decision.compare(this.stage.pitch, review);
    decision.offer([{ name: "return", label: "Back to the match", place: 4, main: true, act: () => this.decide() }]);
  }

  async reload() {
    this.restore(await request(this.path));
  }

  click(click) {
    return this.play("click", click);
  }

  async play(verb, details) {
    decision.withdraw();
    decision.refuse("");
    await this.send(verb, details, false);
    if (this.status.undoable && !this.status.choice && !this.status.over) await wait(GRACE * this.stage.pace);
  }

  // The server

  /** Do one thing at a time: the presses, and then the managers' moves until a person has to decide. */
  async work() {
    if (this.busy || table !== this) return;
    this.setBusy(true);
    while (table === this && (this.waiting.length || this.isDue())) {
      const task = this.waiting.shift() ?? (() => this.advance());
      await Promise.resolve(task()).catch((error) => this.catchUp(error)).catch((error) => this.fail(error));
    }
    if (table !== this) return this.leave();
    this.setBusy(false);
    if (!this.failed) coach.consult(this);
  }

  /** Another match is on the page, or none is. This one's clock waits. */
  leave() {
    this.stage.showing += 1;
    if (this.glass.seconds) request(`${this.path}/hold`, { version: this.status.version }, { keepalive: true }).catch(() => {});
  }

  setBusy(busy) {
    this.busy = busy;
    byId("decision").setAttribute("aria-busy", busy);
  }

  /** A stale request has changed nothing, and the presses behind it were meant for a position that has gone. */
  async catchUp(error) {
    if (error.status !== STALE) throw error;
    this.waiting = [];
    await this.reload();
  }

  fail(error) {
    if (table !== this) return;
    decision.refuse(error.message);
    if (error.status === REFUSED) return;
    this.failed = true;
    if (!this.status.choice && !this.status.over) this.setPaused(true);
  }

  /** Whether the server has something to do: a manager's move, or turning or holding the sandglass. */
  isDue() {
    const { over, choice } = this.status;
    if (over || this.failed) return false;
    if (!choice) return !this.paused && !this.covered;
    if (this.covered || document.hidden) return this.glass.runs;
    return Boolean(this.glass.seconds) && (!this.glass.runs || this.glass.left === 0);
  }

  async holdSandglass() {
    if (!this.glass.runs) return;
    this.glass.set(this.glass.left, false);
    await request(`${this.path}/hold`, { version: this.status.version }, { keepalive: true });
  }

  async advance() {
    if (this.status.choice && (this.covered || document.hidden)) return this.holdSandglass();
    if (this.watching && coach.on) {
      await coach.consult(this);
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
      coach.clear(this);
      this.narrate("");
      await this.stage.play(frame, linger || Boolean(frame.run), () => this.narrate(frame.situation));
      if (table === this) this.note(frame.remarks);
    }
    if (table === this) this.accept(answer);
  }

  accept(status) {
    const before = this.status;
    this.status = status;
    this.glass.set(status.secondsLeft, status.sandRuns);
    if (before?.version === status.version) return;
    if (!before?.choice) decision.refuse("");
    this.drawDecision();
  }

  // Drawing

  /** While a move is shown, the prompt and the buttons that led to it are gone. */
  narrate(heading) {
    if (this.status.choice) decision.offer([]);
    if (this.status.choice || heading) decision.say({ whose: "", heading }, false);
  }

  drawDecision() {
    const { choice, over, version, undoable, reviewable } = this.status;
    const { frame, ground, pitch } = this.stage;
    const name = ground.names[frame.toMove];
    const whose = over ? "Full time" : name === "You" ? "Your move" : `${name} to move`;
    decision.withdraw();
    decision.say({ whose, heading: frame.situation, ...choice }, Boolean(choice));
    byId("decision").dataset.version = version;
    filled(byId("undo"), { "aria-disabled": !undoable }, []).hidden = this.watching;
    byId("better").hidden = !reviewable;
    byId("banner").hidden ||= Boolean(choice);
    if (choice) pitch.light([...choice.targets, ...(choice.picked === null ? [] : [{ square: choice.picked, kind: "picked" }])]);
    cursor.offer(choice?.targets ?? [], choice?.picked);
    decision.offer(this.offers());
  }

  offers() {
    const { choice, over } = this.status;
    if (choice) return choice.buttons.map((button) => ({ ...button, main: MAIN_BUTTONS.includes(button.name), act: () => this.point(() => this.clickButton(button)) }));
    const offers = [];
    if (over) {
      offers.push(
        { name: "analyse", label: "Analyse the match", act: () => study.ofMatch() },
        { name: "again", label: "New match", act: () => setup.open() },
        { name: "review", label: "Watch the replay", act: () => byId("review").click() });
    } else if (this.watching || this.paused) {
      offers.push({ name: "pause", label: this.paused ? "Play on" : "Pause", act: () => this.togglePause() });
      if (this.paused) offers.push({ name: "step", label: "One move", repeats: true, act: () => this.queue(() => this.send("advance", {}, true)) });
    }
    return offers.map((offer, index) => ({ ...offer, place: index + 1, main: index === 0 }));
  }

  setPaused(paused) {
    this.paused = paused;
    sessionStorage.setItem("paused", paused ? this.key : "");
    decision.offer(this.offers());
  }

  togglePause() {
    this.setPaused(!this.paused);
    this.failed = false;
    coach.clear(this);
    this.work();
  }

  /** After the screen has turned. */
  async redraw() {
    this.stage.rebuild();
    coach.clear(this);
    await (this.lookingBack ? this.lookBack() : this.drawDecision());
  }

  tick() {
    this.glass.draw();
    if (this.isDue()) this.work();
  }
}
