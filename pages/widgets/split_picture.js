// Draws splits as stripes of cells, and links them to the dots of the chart below. It computes nothing.
//
// data: place     the lane in the chart
//       cells     for each split, a letter for each row: t tested, 1 trained on, 2 drawn twice or more, - unused
//       captions  for each split, its name and score
//       dots      for each split, the position of its dot in the lane, or null
//       legend    letter → words
//       colour, score, sentence, noun, summary

const STRIPES = 10
const SVG = "http://www.w3.org/2000/svg"

function make(tag, className, text = "") {
    return Object.assign(document.createElement(tag), {className, textContent: text})
}

function shape(tag, attributes) {
    const node = document.createElementNS(SVG, tag)
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value)
    return node
}

// One path for each letter keeps the page light.
function stripe(letters, line, height) {
    const group = shape("g", {class: "stripe"})
    group.append(shape("rect", {class: "frame", x: 0, y: line * height, width: letters.length, height}))
    for (const letter of new Set(letters)) {
        const boxes = [...letters].map((each, x) =>
            each === letter ? `M${x + 0.06} ${line * height + 0.08}h0.88v${height - 0.16}h-0.88z` : "")
        group.append(shape("path", {class: `cell-${letter}`, d: boxes.join("")}))
    }
    return group
}

export default function ({data, parentElement}) {
    const root = make("div", "splits")
    root.style.setProperty("--method", data.colour)
    parentElement.querySelector(".splits")?.remove()
    parentElement.append(root)
    root.append(make("p", "score", data.score), make("p", "sentence", data.sentence))
    if (!data.cells.length) return

    const count = data.cells.length
    const lines = Math.min(count, STRIPES)
    const height = count === 1 ? 3 : STRIPES / lines
    const picture = shape("svg", {
        viewBox: `0 ${count === 1 ? -3.5 : 0} ${data.cells[0].length} ${STRIPES}`,
        preserveAspectRatio: "none", role: "img", "aria-label": data.summary,
    })
    const caption = make("span", "caption")
    caption.setAttribute("aria-live", "polite")
    const foot = make("div", "foot")
    const chart = () => document.querySelector(".st-key-stage .js-plotly-plot")
    let first = -1  // the topmost split in view
    let chosen = null

    function scrollTo(top) {
        if (top === first) return
        first = top
        picture.replaceChildren(...data.cells.slice(first, first + lines).map((letters, line) => {
            const group = stripe(letters, line, height)
            group.onpointerenter = () => light(first + line)
            group.onclick = () => light(chosen = first + line)
            return group
        }))
    }

    function dots() {
        const scatters = chart()?.data?.filter(trace => trace.type === "scatter") ?? []
        const ours = scatters.findIndex(trace => trace.meta === `splits${data.place}`)
        return chart()?.querySelectorAll(".scatterlayer > .trace")[ours]?.querySelectorAll(".point") ?? []
    }

    function light(split) {
        if (split !== null) scrollTo(Math.min(Math.max(first, split - lines + 1), split))
        picture.classList.toggle("lit", split !== null)
        picture.childNodes.forEach((group, line) => group.classList.toggle("lit", first + line === split))
        root.classList.toggle("lit", split !== null)
        caption.textContent = split === null ? "" : data.captions[split]
        dots().forEach((dot, position) =>
            dot.classList.toggle("lit", split !== null && position === data.dots[split]))
    }

    const legend = make("span", "legend")
    for (const [letter, words] of Object.entries(data.legend)) legend.append(make("span", `key-${letter}`, words))
    foot.append(legend, caption)
    for (const [by, sign, name] of count > 1 ? [[-1, "‹", "Previous"], [1, "›", "Next"]] : []) {
        const button = make("button", "", sign)
        button.setAttribute("aria-label", `${name} ${data.noun}`)
        button.onclick = () => {
            // Stepping past either end puts the light out.
            const next = (chosen ?? (by > 0 ? -1 : count)) + by
            light(chosen = next >= 0 && next < count ? next : null)
        }
        foot.append(button)
    }
    picture.onpointerleave = () => light(chosen)
    root.append(picture, foot)
    scrollTo(0)
    light(null)

    // The other way round: a dot lights its split. The chart comes and goes, so it is looked for when it is touched.
    const onDot = ({points: [point]}) => {
        if (point.data.meta === `splits${data.place}` && point.customdata < count) light(point.customdata)
    }
    const offDot = () => light(chosen)
    let listening = null
    const listen = () => {
        if (listening === chart() || !chart()?.on) return
        listening = chart()
        listening.on("plotly_hover", onDot)
        listening.on("plotly_unhover", offDot)
    }
    document.addEventListener("pointerover", listen)
    return () => {
        document.removeEventListener("pointerover", listen)
        listening?.removeListener?.("plotly_hover", onDot)
        listening?.removeListener?.("plotly_unhover", offDot)
    }
}
