// The dialog that starts a match. What it offers comes from the server.

const PERSON = "", ENDS = ["home", "away"];

class Setup {
  /** `start` is given the order, and throws if the server refuses it. */
  constructor(menu, start) {
    Object.assign(this, { menu, position: null });
    byId("rules").append(...menu.rules.map(([name]) => html("option", { value: name }, name)));
    byId("referee").append(...menu.referees.map(([name]) => html("option", { value: name }, name)));
    byId("switches").append(...Object.entries(menu.switches).map(([name, [label, note]]) =>
      html("label", { class: "switch" }, html("input", { type: "checkbox", id: `rule-${name}` }), html("span", {}, label, " ", html("small", {}, note)))));
    // Only what the person has chosen is kept, in order, so that the rest follows the rules and the command line.
    this.store = `choices ${JSON.stringify(menu.first)}`;
    byId("order").addEventListener("input", ({ target }) => this.keep(target));
    byId("order").addEventListener("submit", (event) => {
      event.preventDefault();
      this.submit(start);
    });
    byId("resume").addEventListener("click", () => this.close());
    byId("setup").addEventListener("cancel", (event) => byId("resume").hidden && event.preventDefault());
  }

  keep(field) {
    this.chosen.delete(field.id);
    this.chosen.set(field.id, field.type === "checkbox" ? field.checked : field.value);
    if (!this.position) sessionStorage.setItem(this.store, JSON.stringify([...this.chosen]));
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
    for (const end of ENDS) this.drawSeat(end, choice(end, menu.first[end] ?? PERSON), this.position?.managers ?? offered);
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

  /** For a new match or, given a replay's position, to play on from it as one side against the other's manager. */
  open(position = null) {
    this.position = position;
    this.chosen = new Map(JSON.parse(sessionStorage.getItem(this.store)));
    let note = "Football with dice. The game tells you what to do as you go.";
    if (position) {
      const { side, frame, managers, ground: { names } } = position;
      const manager = (of) => names[of].replace(/-v\d+$/, "");
      const opponent = [manager(1 - side), this.chosen.get("away"), "easy"].find((name) => managers.includes(name));
      this.chosen = new Map([[ENDS[side], PERSON], [ENDS[1 - side], opponent]]);
      if (!managers.includes(manager(side))) this.chosen.set(`${ENDS[side]}-name`, names[side].slice(0, byId("home-name").maxLength));
      note = `${names[0]} ${frame.score.join("–")} ${names[1]}, ${frame.clock}. The dice are fresh, and the replay stays as it is.`;
    }
    byId("setup").classList.toggle("playing-on", Boolean(position));
    byId("setup-title").textContent = position ? "Play on" : "Soccero";
    byId("setup-note").textContent = note;
    byId("kick-off").textContent = position ? "Play on" : "Kick off";
    byId("resume").textContent = position ? "Cancel" : "Back to the match";
    byId("resume").hidden = !table && !position;
    this.draw();
    if (!byId("setup").open) byId("setup").showModal();
    byId(table && !table.status.over && !position ? "resume" : "kick-off").focus(); // a stray Enter leaves no match
    this.list();
  }

  /** The matches that wait on the server, each as a link to its address. */
  async list() {
    const { matches } = await request("/matches").catch(() => ({ matches: [] }));
    const others = matches.filter(([key]) => key !== table?.key).length;
    byId("new").textContent = others ? `Matches (${matches.length})` : "New match";
    byId("unfinished").hidden = !matches.length;
    byId("matches").replaceChildren(...matches.map(([key, text]) => {
      const link = html("a", { class: "button", href: `#${key}`, ...(key === table?.key && { "aria-current": true }) }, text);
      link.addEventListener("click", () => key === table?.key && this.close());
      return html("li", {}, link);
    }));
  }

  close() {
    this.warn("");
    byId("setup").close();
  }

  async submit(start) {
    const seat = (end) => ({ manager: byId(end).value || null, name: byId(`${end}-name`).value });
    const button = byId("kick-off");
    const label = button.textContent;
    const rules = {
      rules: byId("rules").value,
      turns_per_half: Number(byId("turns").value),
      switches: Object.fromEntries(Object.keys(this.menu.switches).map((rule) => [rule, byId(`rule-${rule}`).checked])),
      referee: byId("referee").value,
    };
    button.disabled = true;
    button.textContent = "Warming up…";
    try {
      await start({ home: seat("home"), away: seat("away"), sandglass: byId("use-sandglass").checked, ...(this.position ? { start: this.position.start } : rules) });
      this.close();
    } catch (error) {
      this.warn(error.message);
    }
    button.disabled = false;
    button.textContent = label;
  }
}
