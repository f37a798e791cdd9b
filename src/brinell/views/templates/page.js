function draw(plot) {
  const figures = JSON.parse(plot.closest("section, figure:has(script)").querySelector("script").textContent);
  const { data, layout } = figures[plot.dataset.figure];
  Plotly.react(plot, data, layout, {
    responsive: true,
    displaylogo: false,
    modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]],
  });
}

// A long report draws each plot as it nears the screen, and the rest before printing.
const waiting = new Set(document.querySelectorAll(".plot"));
const drawOnce = (plot) => waiting.delete(plot) && draw(plot);
const observer = new IntersectionObserver(
  (entries) => entries.forEach((entry) => entry.isIntersecting && drawOnce(entry.target)),
  { rootMargin: "600px" },
);
waiting.forEach((plot) => observer.observe(plot));
[...waiting].slice(0, 10).forEach(drawOnce);
addEventListener("beforeprint", () => waiting.forEach(drawOnce));

for (const button of document.querySelectorAll("figcaption button")) {
  button.addEventListener("click", () => {
    const plot = button.closest("figure").querySelector(".plot");
    const toHertz = plot.dataset.figure === "envelope";
    plot.dataset.figure = toHertz ? "envelope_hz" : "envelope";
    button.textContent = toHertz ? "Show orders" : "Show Hz";
    draw(plot);
  });
}

document.querySelectorAll("#summary th").forEach((header, column, headers) => {
  header.addEventListener("click", () => {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    headers.forEach((other) => (other.ariaSort = null));
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const body = document.querySelector("#summary tbody");
    const compare = (a, b) =>
      "value" in a.dataset
        ? a.dataset.value - b.dataset.value
        : a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
    body.append(...[...body.rows].sort((a, b) => sign * compare(a.cells[column], b.cells[column])));
  });
});
