// The dialog that starts a match. What it offers comes from the server.

const PERSON = "";

class Setup {
  /** `start` is given the order, and throws if the server refuses it. */
  constructor(menu, start) {
    this.rules = new Map(menu.rules);
    const option = (value, label = value) => html("option", { value }, label);
    const strengths = new Map(menu.strengths);
    const manager = (name) => option(name, strengths.has(name) ? `${name} (${strengths.get(name)})` : name);
    for (const side of ["home", "away"]) {
      byId(side).append(option(PERSON, "A person"), ...menu.managers.map(manager));
      byId(side).value = menu.first[side] ?? PERSON;
      byId(side).addEventListener("change", () => this.offerNames());
    }
    byId("rules").append(...menu.rules.map(([name]) => option(name)));
    byId("rules").value = menu.first.rules;
    byId("rules").addEventListener("change", () => this.showRules());
    byId("referee").append(...menu.referees.map((name) => option(name)));
    byId("use-sandglass").checked = menu.first.sandglass;
    byId("switches").append(...Object.entries(menu.switches).map(([name, label]) =>
      html("label", { class: "switch" }, html("input", { type: "checkbox", name }), label)));
    this.switches = [...byId("switches").querySelectorAll("input")];
    for (const [name, needed] of Object.entries(menu.needs)) this.tie(name, needed);
    byId("order").addEventListener("submit", (event) => {
      event.preventDefault();
      this.submit(start);
    });
    byId("resume").addEventListener("click", () => byId("setup").close());
    this.offerNames();
    this.showRules();
  }

  /** Switching a rule on brings in the one that it needs, and switching that off takes the rule with it. */
  tie(name, needed) {
    const [rule, base] = [name, needed].map((each) => byId("order").elements[each]);
    if (!rule || !base) return;
    const isReferee = rule === byId("referee"); // its first two choices add no card
    rule.addEventListener("change", () => (base.checked ||= isReferee ? rule.selectedIndex > 1 : rule.checked));
    base.addEventListener("change", () => base.checked || Object.assign(rule, isReferee ? { value: "none" } : { checked: false }));
  }

  offerNames() {
    for (const side of ["home", "away"]) byId(`${side}-name`).hidden = byId(side).value !== PERSON;
  }

  showRules() {
    const settings = this.rules.get(byId("rules").value);
    byId("turns").value = settings.turns_per_half;
    byId("referee").selectedIndex = 0;
    for (const box of this.switches) box.checked = settings[box.name];
  }

  open(canResume, message = "") {
    byId("resume").hidden = !canResume;
    byId("setup-error").textContent = message;
    if (!byId("setup").open) byId("setup").showModal();
  }

  async submit(start) {
    const seat = (side) => ({ manager: byId(side).value || null, name: byId(`${side}-name`).value });
    const button = byId("kick-off");
    button.disabled = true;
    button.textContent = "Warming up…";
    try {
      await start({
        home: seat("home"),
        away: seat("away"),
        rules: byId("rules").value,
        turns_per_half: Number(byId("turns").value),
        switches: Object.fromEntries(this.switches.map((box) => [box.name, box.checked])),
        referee: byId("referee").value,
        sandglass: byId("use-sandglass").checked,
      });
      byId("setup").close();
    } catch (error) {
      byId("setup-error").textContent = error.message;
    }
    button.disabled = false;
    button.textContent = "Kick off";
  }
}
