"""Colours and line styles. No meaning rests on colour alone, since papers print in grey."""

INK, GREY, RULE, WHITE = "#1c1c1c", "#5f5f5f", "#b4b4b4", "#fff"
BLUE, PALE_BLUE, RUST, PALE_GREY = "#17549c", "#d3e3f6", "#b0480c", "#e4e4e4"
DASHED, DOTTED = ' stroke-dasharray="6 4"', ' stroke-dasharray="2 3"'
