// A figure: its drawing, with its labels set over it.

#import "page.typ": piece

#let lettering(label, pixel) = {
  let weight = if label.bold { "bold" } else { "regular" }
  set text(size: label.size * pixel, fill: rgb(label.colour), weight: weight)
  for (words, drop, scale, italic) in label.runs {
    let style = if italic { "italic" } else { "normal" }
    text(size: scale * 1em, baseline: drop * pixel, style: style, words)
  }
}

#let anchors = (start: (left, 50%), middle: (center, 0%), end: (right, -50%))

// A figure's size is in pixels. One that would not fit on the page is shrunk.
#let picture(figure, keep: false) = piece(keep: keep, spacing: 1.1em, {
  let pixel = calc.min(0.6pt, 160mm / figure.width, 200mm / figure.height)
  let drawing = image(bytes(figure.svg), format: "svg", alt: figure.alt, width: figure.width * pixel)
  align(center, drawing)
  set text(font: "Libertinus Serif", top-edge: "baseline", bottom-edge: "baseline", overhang: false)
  // A screen reader gets the alt text in place of the labels.
  pdf.artifact(for (x, y, label) in figure.labels {
    let (side, shift) = anchors.at(label.anchor)
    place(top + side, dx: shift + (x - figure.width / 2) * pixel, dy: y * pixel, lettering(label, pixel))
  })
})
