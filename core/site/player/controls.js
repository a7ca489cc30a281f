// A scene's controls. Each calls `change` with its new setting.

function sliderControl({label, options}, setting, change) {
    const shown = make("output", {ariaHidden: "true"}, setting)
    const slider = make("input", {type: "range", max: options.length - 1, ariaLabel: label, ariaValueText: setting})
    slider.value = options.indexOf(setting)
    paintSlider(slider)
    slider.oninput = () => {
        paintSlider(slider)
        shown.value = slider.ariaValueText = options[slider.value]
        change(options[slider.value])
    }
    return make("label", {className: "lesson-slider"}, make("span", {}, label), shown, slider)
}

function choiceControl({label, options}, setting, change) {
    return make("div", {}, label, radios(label, options, options.indexOf(setting), at => change(options[at])))
}

/** What is no such number leaves the setting as it was, and the scene shows the field's `advice`. */
function typedNumber({label, options: [min, max]}, setting, change) {
    const field = make("input", {type: "number", min, max, value: setting, required: true})
    field.dataset.advice = `${label} must be a whole number from ${whole(min)} to ${whole(max)}.`
    field.onchange = () => {
        if (field.validity.valid) setting = field.valueAsNumber
        change(setting)
    }
    return make("label", {className: "lesson-number"}, label, field)
}

function listedNumber({label, stored}, setting, change) {
    const options = stored.map(value => make("option", {selected: value === setting}, String(value)))
    const list = make("select", {ariaLabel: label, onchange: () => change(Number(list.value))}, options)
    return make("label", {className: "lesson-number"}, label, list)
}

/** Without a server to compute them, only the stored numbers are on offer. */
function numberControl(control, setting, change, anyNumber) {
    const labelled = (anyNumber ? typedNumber : listedNumber)(control, setting, change)
    if (control.name !== "seed") return labelled
    const field = labelled.lastChild
    const drawAgain = () => {
        const seed = field.validity.valid ? Number(field.value) : setting
        field.value = (seed + 1) % (anyNumber ? control.options[1] + 1 : control.stored.length)
        field.onchange()
    }
    return make("div", {className: "lesson-seed"}, labelled, button("Draw again", drawAgain))
}

const CONTROLS = {
    slider: sliderControl,
    choice: choiceControl,
    switch: ({label}, setting, change) => toggle(label, setting, change),
    number: numberControl,
}
