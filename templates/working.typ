// The worked solution of one question.

#import "math.typ": say
#import "page.typ": aside, bold, hairline, piece, slanted
#import "question.typ": picture

#let subheading(body) = piece(keep: true, above: 1.4em, below: 0.9em, bold(body))

#let step(step, words) = {
  if step.heading.len() > 0 { subheading(say(step.heading)) }
  let explained = step.why.len() > 0
  piece(large: step.large, keep: explained, inset: (left: 3em), {
    h(-1.8em)
    say(step.symbols)
    if step.long { linebreak() } else [ ]
    say(step.numbers)
    [ ]
    say(step.result)
  })
  if explained {
    piece(large: step.large, inset: (left: 3em), above: 0.75em, {
      aside[#slanted(words.why) #say(step.why)]
    })
  }
}

#let working(question, words) = {
  if question.forecast != none {
    let (asked, answer) = question.forecast
    par[#bold(words.forecast)#h(0.7em)#slanted(say(asked)) #say(answer)]
  }
  for note in question.notes { par(say(note)) }
  for each in question.steps { step(each, words) }
  question.pictures.map(picture).join()
}

#let answers(question, words) = piece(large: question.answers.len() > 40, stroke: 0.6pt, inset: 0.8em, {
  bold(words.answers)
  for part in question.answers [#h(1.2em, weak: true) #part.label~=~#bold(part.answer)]
})

#let checks(question, words) = for check in question.checks {
  par[#bold(words.verify)#h(0.7em)#say(check)~#text(font: "New Computer Modern Math", "✓")]
}

#let wrong-answers(question, words) = if question.slips.len() > 0 {
  subheading(words.wrong_answers)
  set text(size: 0.9em)
  grid(
    columns: (37%, 63%),
    inset: (x, _) => (y: 0.5em, right: if x == 0 { 1em } else { 0pt }, left: 0pt),
    stroke: (top: hairline),
    ..question
      .slips
      .map(((replies, feedback)) => (
        replies.replace(" = ", "\u{a0}=\u{a0}"),
        feedback.map(say).join[ #slanted(words.or) ],
      ))
      .join(),
  )
}
