// Pointing at squares, by mouse, finger or keyboard.

const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };
const STRIDE = 4; // squares, for an arrow with Shift

class Cursor {
  /** `click` is given the square that was chosen, and whether a finger chose it. */
  constructor(click) {
    Object.assign(this, { stage: null, targets: [], start: null, square: undefined, held: false });
    const root = filled(byId("pitch"), { role: "application", tabindex: 0, "aria-label": "The pitch. N and P go through the lit squares, the arrows move, and Enter clicks." }, []);
    const under = (event) => (event.target.dataset.square === undefined ? undefined : Number(event.target.dataset.square));
    let byFinger = false;
    root.addEventListener("pointerdown", (event) => (byFinger = event.pointerType !== "mouse"));
    root.addEventListener("pointermove", (event) => event.pointerType === "mouse" && this.point(under(event), false));
    root.addEventListener("pointerleave", () => this.held || this.point(undefined, false));
    root.addEventListener("click", (event) => under(event) !== undefined && click(under(event), byFinger));
  }

  static movesWith(key) {
    return key in ARROWS || key === "n" || key === "p";
  }

  move(key, far) {
    if (!(key in ARROWS)) return this.point(this.nextTarget(key === "n" ? 1 : -1), true);
    let square = this.square ?? this.start ?? this.stage.frame.ball ?? this.stage.frame.figures[0][2];
    for (let steps = far ? STRIDE : 1; steps > 0; steps -= 1) square = this.neighbour(square, ARROWS[key]);
    this.point(square, true);
  }

  neighbour(square, [right, down]) {
    const [left, top] = this.stage.pitch.middle(square);
    return this.stage.pitch.squareAt([left + right, top + down]) ?? square;
  }

  nextTarget(step) {
    const squares = this.targets.map(({ square }) => square);
    const index = squares.indexOf(this.square);
    return squares.at(index < 0 ? Math.min(step, 0) : (index + step) % squares.length) ?? this.square;
  }

  /** A new decision. The keys begin again, from `start` or the ball, so that Enter cannot click an old square. */
  offer(targets, start = null) {
    Object.assign(this, { targets, start });
    this.point(this.held ? undefined : this.square, false);
  }

  target(square) {
    return this.targets.find((each) => each.square === square);
  }

  /** A cursor that a key or a finger has placed is `held`: it stays, and shows on any square. */
  point(square, held) {
    if (!this.stage) return;
    const { pitch } = this.stage;
    const target = this.target(square);
    const shown = square !== undefined && (held || target);
    Object.assign(this, { square, held });
    pitch.root.classList.toggle("pointing", Boolean(target));
    pitch.layers.plan.replaceChildren(...(target?.way.length ? [pitch.arrow(target.way, "plan")] : []));
    pitch.layers.cursor.replaceChildren(...(shown ? [pitch.on(square, "rect", { class: "cursor", x: -0.54, y: -0.54, width: 1.08, height: 1.08, rx: 0.18 })] : []));
    byId("pointed").textContent = !shown ? "" : held ? this.describe(square, target) : `${target.words} (${this.stage.ground.squares[square]})`;
  }

  describe(square, target) {
    const { frame, ground } = this.stage;
    const [side, number] = frame.figures.find((figure) => figure[2] === square) ?? [];
    const standing = side === undefined ? "Empty" : `${ground.owners[side]} ${number || "keeper"}`;
    const ball = frame.ball === square && !target ? ", ball" : "";
    return `${target?.words ?? standing}${ball} (${ground.squares[square]})`;
  }
}
