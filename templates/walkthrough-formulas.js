// Evaluates the engine's formulas in floating point, since exact fractions would grow without
// limit over a long run of updates. A formula is a name, or an operator and its operands.
function approximate(formula, values) {
  if (typeof formula === "string") return values[formula];
  const [operator, ...operands] = formula;
  const operate = { "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b }[operator];
  return operands.map((operand) => approximate(operand, values)).reduce(operate);
}
