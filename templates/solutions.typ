// A paper's worked solutions.

#import "page.typ": masthead, owner, question-heading, read-data, sheet
#import "question.typ": restated
#import "working.typ": answers, checks, working, wrong-answers

#let data = read-data()
#let words = data.words
#show: sheet.with(data, data.title + ": " + words.solutions, size: 10pt)

#masthead(data.title, words.solutions)
#owner(data)

#for question in data.questions {
  let title = if question.title != "" { h(0.8em) + question.title }
  question-heading([#question.heading#title], question.marks)
  restated(question)
  working(question, words)
  answers(question.answers, words)
  checks(question.checks, words)
  wrong-answers(question.slips, words)
}
