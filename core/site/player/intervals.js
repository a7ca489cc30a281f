// The only statistics in the player. No site could store the intervals of every test result, so the Calculator's are
// worked out here. tests/browser/test_calculator.py holds them to core/inference/intervals.py and to SciPy.

/** The taught p ± z·√(p(1 − p)/m), which may reach below 0 or above 1. */
function normalInterval(right, total, z) {
    const share = right / total
    const halfWidth = z * Math.sqrt(share * (1 - share) / total)
    return [share - halfWidth, share + halfWidth]
}

/** The three taught conditions, each with whether it holds. */
function normalConditions(right, total) {
    const conditions = [["m", total, 40], ["mp", right, 5], ["m(1 − p)", total - right, 5]]
    return conditions.map(([name, count, bar]) => [`${name} = ${count.toLocaleString("en")} > ${bar}`, count > bar])
}

function wilsonInterval(right, total, z) {
    const share = right / total
    const extra = z ** 2 / total
    const halfWidth = Math.sqrt(extra * share * (1 - share) + extra ** 2 / 4)
    const middle = share + extra / 2
    return [(middle - halfWidth) / (1 + extra), (middle + halfWidth) / (1 + extra)]
}

/** The accuracy at which `right` or more right answers have only the chance `tail`. It is found by halving. */
function lowestPlausible(right, total, tail) {
    if (right === 0) return 0
    let logWays = 0 // of choosing the right rows: the number itself would overflow
    for (let chosen = 1; chosen <= right; chosen++) logWays += Math.log((total - right + chosen) / chosen)

    const chanceOfAtLeast = accuracy => {
        let term = Math.exp(logWays + right * Math.log(accuracy) + (total - right) * Math.log1p(-accuracy))
        let sum = 0
        // The counts are above the expected one, so each is less likely than the last.
        for (let count = right; term > sum * Number.EPSILON; count++) {
            sum += term
            term *= (total - count) / (count + 1) * accuracy / (1 - accuracy)
        }
        return sum
    }

    let [low, high] = [0, right / total]
    while (high - low > 1e-12) {
        const middle = (low + high) / 2
        if (chanceOfAtLeast(middle) < tail) low = middle
        else high = middle
    }
    return low
}

/** The highest plausible accuracy is one minus the lowest plausible error rate. */
function clopperPearsonInterval(right, total, level) {
    const tail = (1 - level) / 2
    return [lowestPlausible(right, total, tail), 1 - lowestPlausible(total - right, total, tail)]
}
