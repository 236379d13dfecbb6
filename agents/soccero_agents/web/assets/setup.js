// The dialog that starts a match. What it offers comes from the server.

const PERSON = "", ENDS = ["home", "away"];

class Setup {
  /** `start` is given the order, and throws if the server refuses it. */
  constructor(menu, start) {
    this.menu = menu;
    byId("rules").append(...menu.rules.map(([name]) => html("option", {}, name)));
    byId("referee").append(...menu.referees.map(([name]) => html("option", {}, name)));
    byId("switches").append(...Object.entries(menu.switches).map(([name, [label, note]]) =>
      html("label", { class: "switch" }, html("input", { type: "checkbox", id: `rule-${name}` }), html("span", {}, label, " ", html("small", {}, note)))));
    // Only what the person has chosen is kept, in order, so that the rest follows the rules and the command line.
    this.store = `choices ${JSON.stringify(menu.first)}`;
    this.chosen = new Map(JSON.parse(sessionStorage.getItem(this.store)));
    byId("order").addEventListener("input", ({ target }) => this.keep(target));
    byId("order").addEventListener("submit", (event) => {
      event.preventDefault();
      this.submit(start);
    });
    byId("resume").addEventListener("click", () => this.close());
    byId("setup").addEventListener("cancel", (event) => table || event.preventDefault());
    this.draw();
  }

  keep(field) {
    if (!field.id || field.type === "file") return;
    this.chosen.delete(field.id);
    this.chosen.set(field.id, field.type === "checkbox" ? field.checked : field.value);
    sessionStorage.setItem(this.store, JSON.stringify([...this.chosen]));
    if (field.type === "checkbox" || field.matches("select")) this.draw();
  }

  draw() {
    const { menu, chosen } = this;
    const wanted = chosen.get("rules") ?? menu.first.rules;
    const [name, settings, offered, note] = menu.rules.find(([each]) => each === wanted) ?? menu.rules[0];
    const choice = (id, otherwise) => chosen.get(id) ?? otherwise;
    byId("rules").value = name;
    byId("rules-note").textContent = note;
    byId("turns").value = choice("turns", settings.turns_per_half);
    byId("use-sandglass").checked = choice("use-sandglass", menu.first.sandglass);
    for (const end of ENDS) this.drawSeat(end, choice(end, menu.first[end] ?? PERSON), offered);
    byId("referee").selectedIndex = 0;
    for (const rule in menu.switches) byId(`rule-${rule}`).checked = settings[rule];
    for (const [id, value] of chosen) if (id === "referee" || id.startsWith("rule-")) this.setRule(id, value);
    byId("referee-note").textContent = menu.referees[byId("referee").selectedIndex]?.[1] ?? "";
  }

  /** A manager who cannot play these rules gives way to the strongest who can. */
  drawSeat(end, wanted, offered) {
    const managers = this.menu.managers.filter(([name]) => offered.includes(name));
    const seated = wanted === PERSON || offered.includes(wanted) ? wanted : offered.includes("hard") ? "hard" : offered[0];
    const options = managers.map(([name, strength]) => html("option", { value: name }, strength ? `${name} (${strength})` : name));
    byId(end).replaceChildren(html("option", { value: PERSON }, "A person"), ...options);
    byId(end).value = seated;
    byId(`${end}-name`).hidden = seated !== PERSON;
    byId(`${end}-name`).value = this.chosen.get(`${end}-name`) ?? "";
    byId(`${end}-note`).textContent = seated === wanted ? managers.find(([name]) => name === seated)?.[2] ?? "" : `${wanted} cannot play on this board.`;
  }

  /** Switching a rule on brings in the one that it needs, and switching that off takes the rule with it. */
  setRule(id, value) {
    const referee = byId("referee");
    const field = (rule) => (rule === "referee" ? referee : byId(`rule-${rule}`));
    Object.assign(byId(id), byId(id) === referee ? { value } : { checked: value });
    for (const [rule, base] of Object.entries(this.menu.needs).map((pair) => pair.map(field))) {
      const isOn = rule === referee ? referee.selectedIndex > 1 : rule?.checked; // its first two choices add no card
      if (rule === byId(id) && isOn) base.checked = true;
      if (rule && base === byId(id) && !value) Object.assign(rule, rule === referee ? { value: "none" } : { checked: false });
    }
  }

  warn(message) {
    byId("setup-error").textContent = message;
  }

  open() {
    byId("resume").hidden = !table;
    if (!byId("setup").open) byId("setup").showModal();
  }

  close() {
    this.warn("");
    byId("setup").close();
  }

  async submit(start) {
    const seat = (end) => ({ manager: byId(end).value || null, name: byId(`${end}-name`).value });
    const button = byId("kick-off");
    button.disabled = true;
    button.textContent = "Warming up…";
    try {
      await start({
        home: seat("home"),
        away: seat("away"),
        rules: byId("rules").value,
        turns_per_half: Number(byId("turns").value),
        switches: Object.fromEntries(Object.keys(this.menu.switches).map((rule) => [rule, byId(`rule-${rule}`).checked])),
        referee: byId("referee").value,
        sandglass: byId("use-sandglass").checked,
      });
      this.close();
    } catch (error) {
      this.warn(error.message);
    }
    button.disabled = false;
    button.textContent = "Kick off";
  }
}
