const saveAs = (format, icon) => ({
  name: `Save as ${format.toUpperCase()}`,
  icon,
  click: (chart) => Plotly.downloadImage(chart, { format, filename: "chart", scale: format === "png" ? 2 : 1 }),
});
const config = {
  displaylogo: false,
  modeBarButtons: [[saveAs("png", Plotly.Icons.camera), saveAs("svg", Plotly.Icons.disk)], ["zoom2d", "pan2d", "resetScale2d"]],
};
for (const chart of document.querySelectorAll("[data-figure]")) {
  Plotly.newPlot(chart, { ...JSON.parse(chart.dataset.figure), config });
}

// Drawn for the page before it is printed. Plotly's own resizing would come too late, and leave the paper blank.
const fit = () => {
  for (const chart of document.querySelectorAll("[data-figure]")) Plotly.relayout(chart, { width: chart.clientWidth });
};
const forPaper = (isPrinting) => () => {
  document.body.classList.toggle("paper", isPrinting);
  fit();
};
addEventListener("beforeprint", forPaper(true));
addEventListener("afterprint", forPaper(false));
addEventListener("resize", () => document.body.classList.contains("paper") || fit());
