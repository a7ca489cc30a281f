// Writes a test result's intervals into the Calculator's blank view.

const FAILURES = ["", "One fails", "Two fail", "All three fail"]

const percentage = share => `${(100 * share).toFixed(2)}%`
const withinRange = ends => ends.map(end => Math.min(Math.max(end, 0), 1))
const fromTo = ends => ends.map(percentage).join(" to ")

/** The blank has a line, a dot and a label for each interval, from the bottom up. */
function calculatorChart(blank, title, share, intervals) {
    const data = intervals.flatMap((ends, row) => {
        const [line, dot, label] = blank.data.slice(3 * row)
        const [end, textposition] = share > 0.5 ? [ends[1], "top left"] : [ends[0], "top right"]
        return [{...line, x: ends}, {...dot, x: [share]}, {...label, x: [end], text: [fromTo(ends)], textposition}]
    })
    return {...blank, title, data}
}

function conditionsSentence(right, total) {
    const conditions = normalConditions(right, total)
    const checks = conditions.map(([text, holds]) => `${text} ${holds ? "✓" : "✗"}`.replaceAll(" ", "&nbsp;"))
    const failures = FAILURES[conditions.filter(([, holds]) => !holds).length]
    const advice = failures && ` ${failures}, so report Wilson's interval.`
    return `Its usual conditions, for m test rows and accuracy p: ${checks.join(", ")}.${advice}`
}

/** MathML, in pieces between which a narrow screen may break the line. */
function normalFormula(share, total, z, normal) {
    const mn = (number, digits) => `<mn>${number.toFixed(digits)}</mn>`
    const isCut = normal[0] < 0 || normal[1] > 1
    const pieces = [
        `<mi>p</mi><mo>±</mo><mi>z</mi><msqrt><mi>p</mi><mo stretchy="false">(</mo><mn>1</mn><mo>−</mo><mi>p</mi>` +
            `<mo stretchy="false">)</mo><mo>/</mo><mi>m</mi></msqrt>`,
        `<mo>=</mo>${mn(share, 4)}<mo>±</mo>${mn(z, 3)}` +
            `<msqrt>${mn(share, 4)}<mo>×</mo>${mn(1 - share, 4)}<mo>/</mo>${mn(total, 0)}</msqrt>`,
        `${isCut ? "<mtext>, cut to&nbsp;</mtext>" : "<mo>=</mo>"}<mtext>${fromTo(withinRange(normal))}</mtext>`,
    ]
    return pieces.map(piece => `<math><mrow><mi></mi>${piece}</mrow></math>`).join("")
}

function calculatorView(blank, {right, total, confidence}) {
    if (right > total) {
        const advice = "Lower the first or raise the second."
        return {refusal: `${whole(right)} right answers cannot come from ${whole(total)} test rows. ${advice}`}
    }
    const {level, z} = LEVELS[confidence]
    const share = right / total
    const normal = normalInterval(right, total, z)
    const intervals = [clopperPearsonInterval(right, total, level), wilsonInterval(right, total, z), normal]
    const result = `${whole(right)} of ${whole(total)}`
    const title = `${confidence} intervals for ${result}`
    return {
        charts: [calculatorChart(blank.charts[0], title, share, intervals.map(withinRange))],
        takeaway: `${result} is ${percentage(share)}, and the normal approximation gives ` +
            `<strong>${fromTo(withinRange(normal))}</strong>. ${conditionsSentence(right, total)}`,
        formula: [normalFormula(share, total, z, normal)],
    }
}
