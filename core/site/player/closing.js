// The two screens that close a lesson: its quiz, and its lines of scikit-learn.

/** Any answer, right or wrong, is explained at once. */
function questionCard({prompt, options}, key, answers) {
    const feedback = make("p", {ariaLive: "polite"})
    const explain = chosen => {
        const {right, why} = options[chosen]
        feedback.className = right ? "lesson-right" : "lesson-wrong"
        feedback.innerHTML = `<b>${right ? "Right" : "Not quite"}.</b> ${why}`
        answers.set(key, chosen)
    }
    if (options[answers.get(key)]) explain(answers.get(key))
    const labels = options.map(({text}) => prose("span", text))
    return make("div", {}, prose("h3", prompt), radios(key, labels, answers.get(key), explain, ""), feedback)
}

function quizScreen(player) {
    const cards = player.lesson.quiz.map((question, at) => questionCard(question, `Question ${at + 1}`, player.answers))
    return {
        element: make(
            "section", {className: "lesson-closing"},
            make("h2", {}, "Check your understanding"),
            make("div", {className: "lesson-quiz"}, cards),
            player.shareAndReset(),
        ),
    }
}

/** A click copies the text of `source`. Over plain HTTP there is no clipboard, so it is also selected. */
function copyButton(source) {
    const copy = button("Copy", async () => {
        getSelection().selectAllChildren(source)
        const copied = await navigator.clipboard?.writeText(source.textContent).then(() => true, () => false)
        copy.textContent = copied ? "Copied" : "Selected"
    })
    return copy
}

function codeScreen(player) {
    const pieces = player.lesson.code.split(/(# .*)/)
    const code = make("pre", {tabIndex: 0}, pieces.map(text => text.startsWith("# ") ? make("i", {}, text) : text))
    const buttons = player.shareAndReset()
    buttons.prepend(copyButton(code))
    return {
        element: make("section", {className: "lesson-closing"}, make("h2", {}, "The same in scikit-learn"), code, buttons),
    }
}
