// A question as the student sees it: story, tables, figures and parts.

#import "math.typ": say
#import "page.typ": aside, bold, piece, soft
#import "picture.typ": picture

// A wide table is cut into several, each of which repeats the first column.
#let in-slices(table, most, draw) = {
  for slice in range(1, calc.max(table.header.len(), 2), step: most) {
    let cut(row) = (row.first(), ..row.slice(slice, calc.min(slice + most, row.len())))
    align(center, draw(cut(table.header), table.rows.map(cut)))
  }
}

#let ruled(header, cells, ..options) = table(
  columns: header.len(),
  align: center + horizon,
  inset: (x: 0.8em, y: 0.42em),
  stroke: none,
  ..options,
  table.hline(stroke: 0.7pt),
  table.header(..header),
  table.hline(stroke: 0.4pt),
  ..cells,
  table.hline(stroke: 0.7pt),
)

#let data-table(data, ..options) = in-slices(data, 8, (header, rows) => {
  ruled(header.map(say), rows.map(row => row.map(say)).join(default: ()), ..options)
})

#let world(data) = {
  let across = data.header.len() - 1
  let side = calc.min(calc.max(14mm, data.longest * 2mm), 158mm / across)
  let size = calc.min(9.5pt, side * 1.7 / calc.max(data.longest, 4))
  let square(cell) = table.cell(
    stroke: 0.5pt,
    fill: if cell == none { luma(60) },
    if cell != none { text(size: size, say(cell)) },
  )
  align(center, table(
    columns: (auto, ..(side,) * across),
    rows: (auto, calc.min(side, 11.5mm)),
    align: center + horizon,
    inset: (x, y) => if x == 0 or y == 0 { 4pt } else { 1pt },
    stroke: none,
    table.header(..data.header.map(cell => aside(say(cell)))),
    ..data.rows.map(((number, ..cells)) => (aside(say(number)), ..cells.map(square))).join(),
  ))
}

#let fill-table(data) = {
  let cell(part) = if part == none { [] } else {
    table.cell(stroke: 0.6pt, inset: 3pt, block(width: 100%, height: 8mm, {
      place(top + left, text(size: 7.5pt, fill: soft, part.label))
      place(bottom + center, dy: -2pt, bold(part.answer))
    }))
  }
  in-slices(data, 5, (header, rows) => table(
    columns: (auto, ..(26mm,) * (header.len() - 1)),
    align: (x, _) => horizon + if x == 0 { right } else { center },
    stroke: none,
    table.header(..header.map(say)),
    ..rows.map(((lead, ..parts)) => (say(lead), ..parts.map(cell))).join(),
  ))
  align(center, block(above: 0.7em, aside(data.notes.join(linebreak()))))
}

#let story(blocks, figures, keep: false) = {
  for each in blocks {
    let body = if each.kind == "text" {
      say(each.text)
    } else if each.kind == "grid" {
      world(each)
    } else if each.kind == "fill" {
      fill-table(each)
    } else if each.kind == "working" {
      data-table(each, align: (center + horizon, left + horizon))
    } else {
      data-table(each)
    }
    piece(body, lines: each.lines, keep: keep)
  }
  for figure in figures { picture(figure, keep: keep) }
}

#let prompt(part) = {
  say(part.prompt)
  h(0.5em, weak: true)
  [ ]
  aside(box("[" + part.marks + "]"))
  if part.options.len() > 0 {
    let across = if part.short { calc.min(part.options.len(), 4) } else { 1 }
    block(above: 0.9em, grid(
      columns: (auto, 1fr) * across,
      column-gutter: 0.5em,
      row-gutter: 0.85em,
      ..part.options.map(((letter, option)) => ("(" + letter + ")", say(option))).join(),
    ))
  }
}

// The question again, above its solution.
#let restated(question) = {
  let lines = (question.story + question.parts).map(each => each.lines).sum(default: 0)
  lines += question.figures.map(figure => figure.height / 25).sum(default: 0)
  piece(lines: lines, stroke: (left: 2.5pt + luma(190)), inset: (left: 1.2em, y: 0.4em), below: 1.3em, {
    story(question.story, question.figures)
    for part in question.parts {
      piece(lines: part.lines, spacing: 0.8em, inset: (left: 2.4em), {
        place(dx: -2.4em, bold(part.label))
        prompt(part)
      })
    }
  })
}
