// Small helpers for building the page.

/** An element with these properties and children. Children that are false or missing are left out. */
function make(tag, properties = {}, ...children) {
    const element = Object.assign(document.createElement(tag), properties)
    fill(element, ...children)
    return element
}

function fill(element, ...children) {
    element.append(...children.flat().filter(Boolean))
}

function refill(element, ...children) {
    element.replaceChildren()
    fill(element, ...children)
}

/** `html` always comes from Foldwise's core, which has escaped whatever a user wrote. */
const prose = (tag, html, className = "") => make(tag, {innerHTML: html, className})

const whole = count => count.toLocaleString("en")

const button = (text, onclick, more = {}) => make("button", {type: "button", onclick, ...more}, text)

/** One of a few buttons, which Tab treats as one stop. */
function radios(name, options, chosen, choose, className = "lesson-segments") {
    const items = options.map((option, position) => make(
        "label", {},
        make("input", {type: "radio", name, checked: position === chosen, onchange: () => choose(position)}),
        typeof option === "string" ? make("span", {}, option) : option,
    ))
    return make("div", {className, role: "radiogroup", ariaLabel: name}, items)
}

/** No browser lets a style find where a slider's thumb is. */
const paintSlider = slider => slider.style.setProperty("--filled", `${100 * slider.value / slider.max}%`)

function toggle(label, checked, change) {
    const box = make("input", {type: "checkbox", role: "switch", checked, onchange: () => change(box.checked)})
    return make("label", {className: "lesson-switch"}, box, label)
}
