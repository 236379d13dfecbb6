// What the report on a match and the summary of many share: lists of positions, and tables of totals.

const listed = [];

/** A line that shows position `index` through `go`. */
function positionLine(index, time, text, figure, go) {
  const button = remarkLine("button", { kind: "play", time, text });
  button.append(html("b", {}, figure));
  button.addEventListener("click", () => {
    go(index);
    byId(UPRIGHT.matches ? "scoreboard" : "move-box").scrollIntoView({ block: "nearest" });
  });
  listed.push([index, button]);
  return html("li", {}, button);
}

function markListed(current) {
  for (const [index, button] of listed) {
    if (index === current) button.setAttribute("aria-current", "true");
    else button.removeAttribute("aria-current");
  }
}

/** Each row is `[heading, meaning, figures]`. */
function totalRows(rows) {
  return rows.map(([heading, meaning, figures]) =>
    html("tr", {}, html("th", { scope: "row" }, heading, html("small", {}, meaning)), ...figures.map((figure) => html("td", {}, figure))));
}

function drawWarnings(warnings) {
  byId("warnings").append(...warnings.map((warning) => html("li", {}, warning)));
  byId("warnings").hidden = !warnings.length;
}

/** `ways` has, by the id of a button, its key and where it leads, if anywhere. Returns what greys the dead ends. */
function steer(ways, go, more = {}) {
  const keys = { ...Object.fromEntries(Object.values(ways)), ...more };
  for (const [id, [, way]] of Object.entries(ways)) byId(id).addEventListener("click", () => go(way()));
  addEventListener("keydown", (event) => {
    const way = keys[event.key.toLowerCase()];
    if (!way || isTyping(event)) return;
    event.preventDefault();
    go(way());
  });
  return () => Object.entries(ways).forEach(([id, [, way]]) => byId(id).setAttribute("aria-disabled", way() === undefined));
}
