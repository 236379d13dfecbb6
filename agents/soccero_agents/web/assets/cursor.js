// Pointing at squares, by mouse, finger or keyboard.

const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };

class Cursor {
  /** `click` is given the square that was chosen. */
  constructor(click) {
    Object.assign(this, { stage: null, targets: [], square: undefined, byKeyboard: false });
    const root = filled(byId("pitch"), { role: "application", tabindex: 0, "aria-label": "The pitch. N and P go through the lit squares, the arrows move, and Enter clicks." }, []);
    const under = (event) => (event.target.dataset.square === undefined ? undefined : Number(event.target.dataset.square));
    root.addEventListener("pointermove", (event) => event.pointerType === "mouse" && this.point(under(event), false));
    root.addEventListener("pointerleave", () => this.byKeyboard || this.point(undefined, false));
    root.addEventListener("click", (event) => event.detail < 2 && under(event) !== undefined && click(under(event)));
    addEventListener("keydown", (event) => {
      const key = event.key.toLowerCase();
      if (isTyping(event) || !this.stage || event.target.id === "remarks") return;
      if (key in ARROWS || key === "n" || key === "p") {
        root.focus({ preventScroll: true });
        this.point(key in ARROWS ? this.neighbour(ARROWS[key]) : this.nextTarget(key === "n" ? 1 : -1), true);
      } else if ((key === "enter" || key === " ") && event.target === root) {
        if (!event.repeat && this.square !== undefined) click(this.square);
      } else return;
      event.preventDefault();
    });
  }

  neighbour([right, down]) {
    const { pitch, frame } = this.stage;
    if (this.square === undefined) return frame.ball ?? frame.figures[0][2];
    const [left, top] = pitch.middle(this.square);
    return pitch.squareAt([left + right, top + down]) ?? this.square;
  }

  nextTarget(step) {
    const squares = this.targets.map(({ square }) => square);
    const index = squares.indexOf(this.square);
    return squares.at(index < 0 ? Math.min(step, 0) : (index + step) % squares.length) ?? this.square;
  }

  offer(targets) {
    this.targets = targets;
    this.point(this.square, this.byKeyboard);
  }

  point(square, byKeyboard) {
    if (!this.stage) return;
    const { pitch } = this.stage;
    const target = this.targets.find((each) => each.square === square);
    const shown = square !== undefined && (byKeyboard || target);
    Object.assign(this, { square, byKeyboard });
    pitch.root.classList.toggle("pointing", Boolean(target));
    pitch.layers.plan.replaceChildren(...(target?.way.length ? [pitch.arrow(target.way, "plan")] : []));
    pitch.layers.cursor.replaceChildren(...(shown ? [pitch.on(square, "rect", { class: "cursor", x: -0.54, y: -0.54, width: 1.08, height: 1.08, rx: 0.18 })] : []));
    byId("pointed").textContent = !shown ? "" : byKeyboard ? this.describe(square, target) : target.words;
  }

  describe(square, target) {
    const { frame, ground } = this.stage;
    const [side, number] = frame.figures.find((figure) => figure[2] === square) ?? [];
    const standing = side === undefined ? "Empty" : `${side ? "Away" : "Home"} ${number || "keeper"}`;
    const ball = frame.ball === square ? ", ball" : "";
    return `${target?.words ?? standing}${ball} (${square % ground.width}, ${Math.floor(square / ground.width)})`;
  }
}
