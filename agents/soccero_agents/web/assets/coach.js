// The coach overlay: a trained manager's probabilities on the board and the buttons, and who it thinks is winning.

const LEAST_LABELLED = 0.03, LEVEL = 0.05;
const percent = (chance) => `${Math.round(100 * chance)}%`;

function clearOdds(pitch) {
  pitch.layers.heat.replaceChildren();
  pitch.layers.odds.replaceChildren();
  for (const chip of document.querySelectorAll(".chance")) chip.remove();
}

function drawCoach(pitch, { name, outlook, squares = [], buttons = {}, best = [] }) {
  clearOdds(pitch);
  byId("coach-name").textContent = name ? `Coach: ${name}` : "Coach";
  byId("outlook").hidden = byId("best").hidden = outlook === undefined;
  if (outlook === undefined) {
    byId("verdict").textContent = name ? "The match is over." : "No trained manager fits these rules. Train one, and start with: soccero play --coach RUN";
    return;
  }
  const favourite = `${outlook > 0 ? "Home" : "Away"} is winning: expected result +${Math.abs(outlook).toFixed(2)}`;
  byId("verdict").textContent = Math.abs(outlook) < LEVEL ? "Too close to call" : favourite;
  byId("home-share").style.width = percent((1 + outlook) / 2);
  byId("best").replaceChildren(...best.map(([words, chance]) => html("li", {}, html("span", {}, words), html("b", {}, percent(chance)))));
  const most = Math.max(LEAST_LABELLED, ...squares.map(([, chance]) => chance));
  for (const [square, chance] of squares) {
    pitch.layers.heat.append(pitch.on(square, "rect", { class: "heat", x: -0.5, y: -0.5, width: 1, height: 1, rx: 0.16, opacity: (0.9 * chance) / most }));
    if (chance < LEAST_LABELLED) continue;
    pitch.layers.odds.append(pitch.on(square, "g", { class: "odds", "data-odds": square },
      svg("g", { transform: `translate(0 ${pitch.occupied.has(square) ? -0.62 : -0.4}) scale(.05)` },
        svg("rect", { x: -9.5, y: -4.5, width: 19, height: 9, rx: 4 }), svg("text", {}, percent(chance)))));
  }
  for (const button of byId("buttons").children) {
    const chance = buttons[button.dataset.name];
    if (chance !== undefined) button.append(html("span", { class: "chance" }, percent(chance)));
  }
}

class Coach {
  constructor() {
    byId("coach-switch").addEventListener("click", () => this.turn(!this.on));
    this.turn(Boolean(sessionStorage.getItem("coach")));
  }

  turn(on) {
    this.on = on;
    byId("coach-switch").setAttribute("aria-pressed", on);
    byId("coach").hidden = !on;
    sessionStorage.setItem("coach", on ? "on" : "");
    if (table) this.clear(table);
    table?.work();
  }

  clear({ stage }) {
    clearOdds(stage.pitch);
  }

  async consult(asked) {
    if (!this.on) return;
    const advice = await request(`${asked.path}/coach`);
    if (table === asked && this.on && advice.version === asked.status.version) drawCoach(asked.stage.pitch, advice);
  }
}
