"use strict";
// Users' text reaches the page only as text nodes, never as markup.
(() => {
  const PAGE = 5;
  const byId = (id) => document.getElementById(id);

  // Paper cannot be unfolded, so the brief parts are printed open.
  let unfolded = [];
  addEventListener("beforeprint", () => {
    unfolded = document.querySelectorAll("section > details.brief:not([open])");
    unfolded.forEach((part) => (part.open = true));
  });
  addEventListener("afterprint", () => unfolded.forEach((part) => (part.open = false)));

  if (!byId("flips-data")) return;
  const data = JSON.parse(byId("flips-data").textContent);
  const [cellMenu, factorMenu, status, list, more] = ["cell", "factor", "status", "list", "more"].map((name) =>
    byId(`flips-${name}`),
  );
  const number = (value) => value.toLocaleString("en-US");
  let matches = [];

  function element(tag, className, ...children) {
    const made = document.createElement(tag);
    made.className = className;
    made.append(...children);
    return made;
  }

  // The personas of one factor by their answer, the smallest camp first.
  function camps(result, codes, factor) {
    const found = new Map();
    data.casts[result.cast].forEach(([own, name], place) => {
      if (own !== factor) return;
      if (!found.has(codes[place])) found.set(codes[place], []);
      found.get(codes[place]).push(name);
    });
    return [...found].map(([code, names]) => [result.answers[code], names]).sort((a, b) => a[1].length - b[1].length);
  }

  function card({ result, item: [id, text, truth, codes], splits }) {
    const plain = camps(result, codes, "plain")[0];
    const facts = [`Item ${id}`, `true label: ${truth}`];
    if (plain) facts.push(`with no persona: ${plain[0]}`);
    if (camps(result, codes, "placebo").length > 1) facts.push("neutral phrases change it too");
    const rows = splits.flatMap(([factor, sides]) =>
      sides.map(([answer, names], place) => {
        const mark = answer === truth ? element("td", "right", `✓ ${answer}`) : element("td", "wrong", `✕ ${answer}`);
        const who = place === sides.length - 1 && names.length > 6 ? `the other ${names.length}` : names.join(", ");
        return element("tr", place ? "" : "first", element("th", "", place ? "" : factor), mark, element("td", "", who));
      }),
    );
    const made = element("li", "flip", element("p", "about", facts.join(" · ")));
    if (text !== null) {
      made.append(element("blockquote", "", data.texts[text]));
      made.lastChild.dir = "auto";
    }
    made.append(element("table", "", element("tbody", "", ...rows)));
    return made;
  }

  function showMore() {
    list.append(...matches.slice(list.children.length, list.children.length + PAGE).map(card));
    more.hidden = list.children.length >= matches.length;
  }

  function filter() {
    const result = data.results[cellMenu.selectedIndex];
    const chosen = result.factors[factorMenu.selectedIndex - 1];
    const factors = (chosen ? [chosen] : result.factors).map(([factor]) => factor);
    matches = result.items
      .map((item) => {
        const splits = factors
          .map((factor) => [factor, camps(result, item[3], factor)])
          .filter(([, sides]) => sides.length > 1);
        const dissent = splits.flatMap(([, sides]) => sides.slice(0, -1)).reduce((sum, [, who]) => sum + who.length, 0);
        return { result, item, splits, dissent };
      })
      .filter(({ dissent }) => dissent)
      .sort((a, b) => b.dissent - a.dissent);
    const flips = chosen ? chosen[1] : result.flips;
    status.textContent =
      `The answer changes with ${chosen ? chosen[0] : "the persona"} for ${number(flips)} of ${number(result.total)} items.` +
      (matches.length < flips ? ` This page holds ${number(matches.length)} of them; predictions.csv has all.` : "");
    list.replaceChildren();
    showMore();
  }

  function chooseCell() {
    const { factors } = data.results[cellMenu.selectedIndex];
    const before = factorMenu.selectedIndex > 0 ? factorMenu.value : null;
    factorMenu.replaceChildren(
      new Option("every factor", ""),
      ...factors.map(([factor, flips]) => new Option(`${factor} (${number(flips)})`, factor, false, factor === before)),
    );
    filter();
  }

  cellMenu.append(...data.results.map((result) => new Option(result.name)));
  cellMenu.addEventListener("change", chooseCell);
  factorMenu.addEventListener("change", filter);
  more.addEventListener("click", showMore);
  chooseCell();
})();
