// The paper that a student writes on. Its data holds no answer.

#import "math.typ": say
#import "page.typ": aside, bold, masthead, piece, question-heading, read-data, sheet, slanted, soft, tint
#import "question.typ": prompt, story

#let line-of-working = 6.5mm

#let field(label, value) = (
  aside(label),
  if value == "" { box(width: 100%, height: 1.3em, stroke: (bottom: 0.5pt)) } else { bold(value) },
)

#let answer-row(part) = grid(
  columns: (2.6em, 1fr, 46mm),
  column-gutter: (0pt, 1.2em),
  inset: (x, _) => if x < 2 { (top: 3mm) } else { 0pt },
  bold(part.label),
  prompt(part),
  {
    block(width: 100%, height: 8.5mm, stroke: 0.6pt, inset: 3pt, below: 3.5pt, {
      text(size: 7.5pt, fill: soft, part.label)
    })
    set par(leading: 0.4em)
    align(right, text(size: 8pt, fill: soft, part.hint))
  },
)

// A short question is one block. In a longer one each piece sticks to the next, so that it stays on
// one page unless it is taller than that.
#let ask(question) = {
  // The question moves to the next page for most of its room, but not for all of it.
  let room = question.room * line-of-working
  let least = calc.min(room, 30mm + room / 4)
  let lines = (..question.story, ..question.parts).map(each => each.lines + 1).sum()
  let keep = lines > 20 or question.figures != ()
  let body = {
    question-heading(question.heading, question.marks)
    story(question.story, question.figures, keep: keep)
    for part in question.parts { piece(answer-row(part), lines: part.lines, keep: keep, spacing: 0.6em) }
    block(breakable: false, spacing: 0.9em, height: least + 2mm, {
      if room > 0pt { aside(slanted(question.working)) }
    })
  }
  if keep { body } else { block(breakable: false, above: 2em, below: 0.9em, body) }
  v(room - least)
  // What is left of a page is shared out as more room.
  v(calc.max(question.room, 0.2) * 1fr)
}

#let data = read-data()
#let words = data.words
#show: sheet.with(data, data.title)

#masthead(data.title, {
  if data.version != "" [#words.version #data.version #h(0.4em)·#h(0.4em) ]
  [#data.count #h(0.4em)·#h(0.4em) #words.total #data.marks]
})

#grid(
  columns: (auto, 1fr, auto, 42mm),
  column-gutter: (0.8em, 2em, 0.8em),
  row-gutter: 1em,
  align: bottom,
  ..field(words.name, data.name),
  ..field(words.student, data.student),
  [], [], ..field(words.code, data.code),
)

#block(width: 100%, fill: tint, inset: 0.9em, above: 1.2em, say(data.instructions))

#for question in data.questions { ask(question) }

#place(bottom + center, dy: 4mm, aside(slanted(words.end)))
