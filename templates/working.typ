// The worked solution of one question.

#import "math.typ": say
#import "page.typ": aside, bold, piece, slanted
#import "picture.typ": picture

#let subheading(body) = piece(keep: true, above: 1.4em, below: 0.9em, bold(body))

#let remark(body, lines) = piece(lines: lines, inset: (left: 3em), above: 0.7em, aside(body))

#let step(step, why) = {
  if step.heading.len() > 0 { subheading(say(step.heading)) }
  let explained = step.why.len() > 0
  piece(lines: step.lines, keep: explained, inset: (left: 3em), {
    h(-1.8em)
    // Typst lays a box out once, and reuses it for every paper.
    if step.long { say(step.symbols) + linebreak() } else [#box(say(step.symbols)) ]
    // A word space is wider than the space beside a sign in a formula.
    set text(spacing: 78%)
    say(step.numbers)
    [ ]
    say(step.result)
  })
  if explained { remark([#slanted(why) #say(step.why)], step.lines) }
}

#let working(question, words) = {
  if question.forecast != none {
    par[#bold(words.forecast)#h(0.7em)#slanted(say(question.forecast.first()))]
  }
  for note in question.notes { par(say(note)) }
  for each in question.steps { step(each, words.why) }
  question.pictures.map(picture).join()
  for (label, body) in question.closing { par[#bold(label)#h(0.7em)#say(body)] }
}

#let answers(parts, words) = piece(lines: parts.len() / 2, stroke: 0.6pt, inset: 0.8em, {
  bold(words.answers)
  for part in parts [#h(1.2em, weak: true) #part.label~=~#bold(part.answer)]
})

#let checks(checks, words) = for check in checks {
  par[#bold(words.verify)#h(0.7em)#say(check)~✓]
}

#let wrong-answers(slips, words) = if slips.len() > 0 {
  subheading(words.wrong_answers)
  for slip in slips {
    piece(lines: slip.lines, keep: true, inset: (left: 1.2em), spacing: 0.85em, {
      text(size: 0.9em, slip.replies)
    })
    remark(slip.feedback.map(say).join[ #slanted(words.or) ], slip.lines)
  }
}
