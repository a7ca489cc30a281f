const saveAs = (format, icon) => ({
  name: `Save as ${format.toUpperCase()}`,
  icon,
  click: (chart) => Plotly.downloadImage(chart, { format, filename: "chart", scale: format === "png" ? 2 : 1 }),
});
const config = {
  responsive: true,
  displaylogo: false,
  modeBarButtons: [[saveAs("png", Plotly.Icons.camera), saveAs("svg", Plotly.Icons.disk)], ["zoom2d", "pan2d", "resetScale2d"]],
};
for (const chart of document.querySelectorAll("[data-figure]")) {
  Plotly.newPlot(chart, { ...JSON.parse(chart.dataset.figure), config });
}
