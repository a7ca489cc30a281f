// Makes a chart's download button save the chart under its heading, which the page itself does not show.
// Streamlit passes only JSON to Plotly, so a button of our own cannot be put on the toolbar.
// The function is made only once, so that running this script again adds no second listener.
window.saveChart ??= event => {
    const chart = event.target.closest?.('.modebar-btn[data-title^="Download plot"]')?.closest(".js-plotly-plot")
    if (!chart) return
    event.stopPropagation()
    const {paper, file} = chart.layout.meta
    Plotly.downloadImage(
        {data: chart.data, layout: {...chart.layout, ...paper}},
        {...file, width: paper.width, height: paper.height},
    )
}
document.addEventListener("click", window.saveChart, {capture: true})
