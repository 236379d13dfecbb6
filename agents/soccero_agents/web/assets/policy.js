// A trained manager's probabilities on the board and the buttons, for those who study the manager itself.

const LEAST_LABELLED = 0.03;
const percent = (chance) => `${Math.round(100 * chance)}%`;

function clearPolicy(pitch) {
  pitch.layers.heat.replaceChildren();
  pitch.layers.odds.replaceChildren();
  byId("policy-name").textContent = "";
  for (const chip of document.querySelectorAll(".chance")) chip.remove();
}

function drawPolicy(pitch, { name, squares = [], buttons = {} }) {
  clearPolicy(pitch);
  byId("policy-name").textContent = name ? `(${name})` : "(no trained manager fits these rules)";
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
