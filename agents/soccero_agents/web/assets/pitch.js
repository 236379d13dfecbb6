// The board as SVG, a unit to a square. It lies with home's goal on the left, or stands upright on a narrow screen.

const UPRIGHT = matchMedia("(orientation: portrait), (max-width: 560px)");
const STAR = "0,-.3 .08,-.1 .29,-.09 .12,.04 .18,.25 0,.13 -.18,.25 -.12,.04 -.29,-.09 -.08,-.1";

function shirt(ground, side, number) {
  const kit = ground.kits[side][number === 0 ? 1 : 0];
  const points = ground.shirt.join(" ");
  const label = number === null ? "" : number || "K";
  return svg("g", {},
    svg("polygon", { class: "shadow", points, transform: "translate(.045 .09)" }),
    svg("polygon", { points, fill: kit.sleeves }),
    svg("polygon", { points: ground.torso.join(" "), fill: kit.body }),
    svg("polygon", { points, fill: "none", stroke: kit.number, "stroke-width": 0.035 }),
    svg("text", { y: 1, fill: kit.number, "font-size": number > 9 ? 8 : 10, transform: "scale(.05)" }, label));
}

class Pitch {
  /** `nearSide` defends the bottom of an upright pitch. */
  constructor(ground, { nearSide = 0, mayStand = true } = {}) {
    Object.assign(this, { ground, nearSide, mayStand, root: byId("pitch") });
    this.build();
  }

  get upright() {
    return this.mayStand && UPRIGHT.matches;
  }

  /** From a point of the board to one of the picture. */
  project([x, y]) {
    if (!this.upright) return [y, x];
    return this.nearSide ? [this.ground.width - x, y] : [x, this.ground.height - y];
  }

  middle(square) {
    return this.project([(square % this.ground.width) + 0.5, Math.floor(square / this.ground.width) + 0.5]);
  }

  /** The square under a point of the picture, if any. */
  squareAt([left, top]) {
    return this.squares.get(`${Math.floor(left)},${Math.floor(top)}`);
  }

  /** The way in which a side attacks, as a step in the picture. */
  forwards(side) {
    const [start, end] = [this.project([0, side]), this.project([0, 1 - side])];
    return [end[0] - start[0], end[1] - start[1]];
  }

  on(square, tag, attributes, ...children) {
    return svg(tag, { ...attributes, transform: `translate(${this.middle(square)})` }, ...children);
  }

  build() {
    const { ground, root } = this;
    const [across, down] = this.upright ? [ground.width, ground.height] : [ground.height, ground.width];
    const lines = (name, shapes) =>
      svg("g", { class: name }, ...shapes.map((shape) => svg("polyline", { points: shape.map((point) => this.project(point)).join(" ") })));
    const turf = ground.grass.map((fill, square) => this.on(square, "rect", { x: -0.5, y: -0.5, width: 1, height: 1, fill, "data-square": square }));
    this.squares = new Map(ground.grass.map((_, square) => [this.middle(square).map(Math.floor).join(), square]));
    this.layers = Object.fromEntries(["heat", "targets", "trails", "advice", "plan", "figures", "over", "ball", "odds", "cursor"].map((name) => [name, svg("g", { id: `${name}-layer`, "pointer-events": "none" })]));
    this.figures = new Map();
    this.ball = svg("g", { id: "ball" },
      svg("circle", { class: "glow", r: 1.35 }),
      svg("circle", { class: "leather", r: 1.05 }),
      ...ground.patches.map((patch) => svg("polygon", { points: patch.join(" ") })));
    this.layers.ball.append(this.ball);
    root.setAttribute("viewBox", `0 0 ${across} ${down}`);
    root.style.setProperty("--shape", across / down);
    root.replaceChildren(
      svg("g", { class: "grass" }, ...turf),
      svg("g", { "pointer-events": "none" },
        lines("net", ground.goals), lines("netting", ground.netting), lines("chalk", ground.chalk), lines("posts", ground.goals), this.coordinates()),
      ...Object.values(this.layers));
  }

  /** The notation's letters along one goal line, and its numbers along one touchline. */
  coordinates() {
    const { squares, width, height } = this.ground;
    const label = (square, pattern) => this.on(square, "g", {}, svg("text", { transform: "scale(.05)" }, squares[square].match(pattern)[0]));
    const inner = (count) => Array.from({ length: count - 2 }, (_, index) => index + 1);
    return svg("g", { class: "coordinates" }, ...inner(width).map((x) => label(x, /\D+/)), ...inner(height).map((y) => label(y * width, /\d+/)));
  }

  /** Players and ball glide to their places, for as long as the style's `--glide` says. */
  place(figures, ball) {
    const gone = new Set(this.figures.keys());
    for (const [side, number, square, booked, barred] of figures) {
      const key = `${side}-${number}`;
      const figure = this.figures.get(key) ?? this.addFigure(key, side, number);
      const [left, top] = this.middle(square);
      gone.delete(key);
      figure.style.transform = `translate(${left}px, ${top}px)`;
      figure.dataset.at = square;
      figure.classList.toggle("booked", Boolean(booked));
      figure.classList.toggle("barred", Boolean(barred));
    }
    for (const key of gone) {
      this.figures.get(key).remove();
      this.figures.delete(key);
    }
    this.ball.style.display = ball === null ? "none" : "";
    if (ball !== null) this.ball.style.transform = this.ballAt(ball, figures.find((figure) => figure[2] === ball)?.[0]);
    Object.assign(this, { occupied: new Set(figures.map((figure) => figure[2])), ballSquare: ball });
  }

  addFigure(key, side, number) {
    const figure = svg("g", { class: "figure", id: `figure-${key}` },
      shirt(this.ground, side, number),
      svg("rect", { class: "yellow", x: -0.48, y: -0.5, width: 0.2, height: 0.28, rx: 0.03 }),
      svg("path", { class: "flag", d: "M.32 -.22V-.6l.3 .11l-.3 .11" }));
    this.figures.set(key, figure);
    this.layers.figures.append(figure);
    return figure;
  }

  /** A held ball lies at its holder's feet. */
  ballAt(square, holdersSide) {
    const [left, top] = this.middle(square);
    if (holdersSide === undefined) return `translate(${left}px, ${top}px) scale(.25)`;
    const [ahead, down] = this.ground.heldBall;
    return `translate(${left + ahead * (this.forwards(holdersSide)[0] || 1)}px, ${top + down}px) scale(.19)`;
  }

  /** Play the ball along a route. In the air it grows, as if it came nearer. */
  async fly(route, inAir, millisecondsASquare) {
    const points = route.map((square) => this.middle(square));
    const legs = points.slice(1).map((point, index) => Math.hypot(point[0] - points[index][0], point[1] - points[index][1]));
    const length = legs.reduce((sum, leg) => sum + leg);
    const keyframes = route.map((square, index) => ({ transform: this.ballAt(square), offset: [0, legs[0] / length, 1][index] }));
    const duration = millisecondsASquare * (4 + length);
    const end = keyframes.at(-1).transform;
    this.ball.style.transition = "none";
    this.ball.style.transform = end;
    this.ball.animate(keyframes, { duration, easing: "ease-out" });
    if (inAir) for (const part of this.ball.children) part.animate({ scale: [1, 1.9, 1] }, duration);
    await wait(duration);
    this.ball.style.transition = "";
  }

  arrow(squares, kind) {
    const points = squares.map((square) => this.middle(square));
    const [[fromLeft, fromTop], [left, top]] = points.slice(-2);
    const angle = Math.atan2(top - fromTop, left - fromLeft);
    points[points.length - 1] = [left - 0.7 * Math.cos(angle), top - 0.7 * Math.sin(angle)];
    return svg("g", { class: `trail ${kind}` },
      svg("polyline", { points: points.join(" ") }),
      svg("polygon", { points: "-.42,0 -.76,.18 -.76,-.18", transform: `translate(${left} ${top}) rotate(${(angle * 180) / Math.PI})` }));
  }

  trace(routes, runs) {
    const moved = runs.filter(([start, end]) => start !== end);
    this.layers.trails.replaceChildren(...moved.map((run) => this.arrow(run, "run")), ...routes.map((route) => this.arrow(route, "route")));
  }

  /** Light squares, each `{square, kind}`. */
  light(targets) {
    this.layers.targets.replaceChildren(...targets.map(({ square, kind }) => {
      const occupied = this.occupied.has(square);
      const half = occupied ? 0.52 : 0.44;
      const signs = { sure: ["polygon", { points: STAR }], risky: ["path", { d: "M-.13 -.13l.26 .26m0 -.26l-.26 .26" }] };
      const [tag, shape] = signs[kind] ?? ["circle", { r: 0.11 }];
      return this.on(square, "g", { class: `target ${kind} ${occupied ? "occupied" : ""}`, "data-target": square },
        svg("rect", { x: -half, y: -half, width: 2 * half, height: 2 * half, rx: 0.16 }),
        svg(tag, { class: "sign", ...shape }));
    }));
  }
}
