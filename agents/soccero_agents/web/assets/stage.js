// Showing frames: the pitch, the scoreboard, the dice and the banner, and the timing of a move's animation.

const STILL = matchMedia("(prefers-reduced-motion: reduce)");
// In milliseconds at normal speed.
const GLIDE = 380, FLIGHT_A_SQUARE = 55, TUMBLE = 420, SILENT_PAUSE = 220;
const PAUSES = { goal: 2400, card: 2200, period: 2200, whistle: 1900, play: 450, detail: 250 };
const BANNERS = ["goal", "period", "card", "whistle"];

class Stage {
  constructor(ground, pitchOptions) {
    this.ground = ground;
    this.pitch = new Pitch(ground, pitchOptions);
    this.showing = 0; // counts what has been begun, so that an animation can tell when it has been overtaken
    document.title = `${ground.names[0]} v ${ground.names[1]} · Soccero`;
  }

  /** How long things take, as a multiple of their normal time. */
  get pace() {
    return Number(byId("speed").value);
  }

  /** After the screen has turned. */
  rebuild() {
    this.pitch.build();
    this.draw(this.frame, 0);
  }

  /** Show a frame at once. */
  show(frame) {
    this.showing += 1;
    this.draw(frame, 0);
    this.drawDice(frame.rolls);
    this.announce(frame);
  }

  /** Animate the move that led to a frame. `linger` leaves time to read even of small things. `arrived` is called as it shows. */
  async play(frame, linger = true, arrived = () => {}) {
    const mine = ++this.showing;
    const motion = STILL.matches ? 0 : this.pace;
    const steps = [
      () => this.move(frame, motion),
      () => this.roll(frame, motion),
      () => {
        this.draw(frame, GLIDE * motion);
        const pauses = frame.remarks.filter(({ kind }) => linger || BANNERS.includes(kind)).map(({ kind }) => PAUSES[kind]);
        this.announce(frame);
        arrived();
        return wait(this.pace * Math.max(linger ? SILENT_PAUSE : 0, ...pauses));
      },
    ];
    byId("banner").hidden = true;
    this.pitch.light([]);
    for (const step of steps) if (mine === this.showing) await step();
  }

  async move({ route, air, run, carry }, motion) {
    if (!motion || !(route?.length || run)) return;
    this.pitch.trace([], []);
    if (!run) return this.pitch.fly(route, air, FLIGHT_A_SQUARE * motion);
    const figures = this.frame.figures.map((figure) => (figure[2] === run[0] ? figure.with(2, run[1]) : figure));
    this.pitch.root.style.setProperty("--glide", `${GLIDE * motion}ms`);
    this.pitch.place(figures, carry ? run[1] : this.frame.ball);
    return wait(GLIDE * motion);
  }

  async roll({ rolls, rolled }, motion) {
    const groups = this.drawDice(rolls);
    if (!rolled || !motion) return;
    const tumble = { transform: ["translateY(-22px) rotate(-400deg) scale(.4)", "rotate(14deg) scale(1.15)", "none"], offset: [0, 0.75, 1] };
    for (const group of groups.slice(-rolled)) {
      for (const die of group.querySelectorAll("svg")) die.animate(tumble, { duration: TUMBLE * motion, easing: "ease-out" });
    }
    await wait(TUMBLE * motion);
  }

  draw(frame, glide) {
    const { pitch } = this;
    this.frame = frame;
    pitch.root.style.setProperty("--glide", `${glide}ms`);
    pitch.place(frame.figures, frame.ball);
    pitch.trace(frame.routes, frame.runs);
    pitch.light([
      ...frame.legal.map((square) => ({ square, kind: "plain" })),
      ...frame.figures.filter((figure) => figure[5]).map((figure) => ({ square: figure[2], kind: "picked" })),
    ]);
    byId("score").textContent = frame.score.join(" – ");
    byId("clock").textContent = frame.clock;
    byId("progress").style.width = `${100 * frame.progress}%`;
    byId("caption").textContent = frame.caption;
    for (const side of [0, 1]) this.drawTeam(side, frame);
  }

  drawTeam(side, frame) {
    const [name, end, team] = [this.ground.names[side], side ? "away" : "home", byId(`team-${side}`)];
    const arrow = { "1,0": "→", "-1,0": "←", "0,1": "↓", "0,-1": "↑" }[this.pitch.forwards(side).join()];
    const cards = ["yellow", "red"].map((colour, index) => [colour, frame.cards[side][index]]).filter(([, count]) => count);
    team.classList.toggle("to-move", frame.toMove === side);
    team.replaceChildren(
      svg("svg", { viewBox: "-.55 -.55 1.1 1.1", "aria-hidden": true }, shirt(this.ground, side, null)),
      html("div", { class: "who" }, html("strong", { title: name }, name), html("small", {}, name.toLowerCase() === end ? `attacks ${arrow}` : `${end} ${arrow}`)),
      ...cards.map(([colour, count]) => html("span", { class: `booking ${colour}`, title: colour === "red" ? "Sent off" : "Yellow cards" }, count)));
  }

  drawDice(rolls) {
    const die = (face) => svg("svg", { viewBox: "-2 -2 4 4", role: "img", "aria-label": face },
      svg("rect", { x: -2, y: -2, width: 4, height: 4, rx: 0.8 }),
      ...this.ground.pips[face].map(([cx, cy]) => svg("circle", { cx, cy, r: 0.38 })));
    const groups = rolls.map(([label, faces]) => html("div", { class: "roll" }, html("div", { class: "faces" }, ...faces.map(die)), label));
    byId("dice").replaceChildren(...groups);
    return groups;
  }

  /** Put the frame's weightiest remark over the pitch, with the others under it. */
  announce({ remarks }) {
    const banner = byId("banner");
    const loud = remarks.filter(({ kind }) => BANNERS.includes(kind));
    const first = loud.find(({ kind }) => kind === "goal") ?? loud[0];
    banner.hidden = !first;
    if (!first) return;
    const [heading, ...cause] = first.text.split(": ");
    const lines = [cause.join(": "), ...loud.filter((remark) => remark !== first).map(({ text }) => text)].filter(Boolean);
    banner.className = first.kind;
    banner.replaceChildren(html("strong", {}, heading), ...lines.map((line) => html("p", {}, line)));
  }
}
