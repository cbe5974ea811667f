// What one student gets back after grading.

#import "math.typ": say
#import "page.typ": bold, masthead, owner, question-heading, read-data, sheet
#import "question.typ": restated, ruled
#import "working.typ": subheading, working

#let data = read-data()
#let (words, grading) = (data.words, data.grading)
#show: sheet.with(data, data.title, size: 10pt)

#masthead(data.title, text(fill: black, data.score))
#owner(data)

#for question in data.questions {
  question-heading(question.heading, bold(question.marks))
  restated(question)
  ruled(
    (words.part, grading.reply, grading.right, grading.verdict, words.marks_heading),
    question.replies.join(),
    columns: (auto, 1.8fr, 1fr, 1.7fr, auto),
    align: (left, left, left, left, right),
  )
  for (remark, mistakes) in question.remarks {
    block(sticky: mistakes.len() > 0, say(remark))
    if mistakes.len() > 0 { list(indent: 1em, ..mistakes.map(say)) }
  }
  if not question.perfect {
    if question.steps.len() > 0 { subheading(grading.working) }
    working(question, words)
  }
}
