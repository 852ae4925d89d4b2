# Improves what lowdown writes. For sed -zE.

# Options and paths must not be hyphenated, and narrow cells cannot be justified.
s/\n\.TH [^\n]*\n/&.nr HY 0\n.ds AD l\n.nh\n.ad l\n/
# tbl gives a text block a fixed share of the line, so let short cells set their column's width.
s/T\{\n(([^.'|\n\\]|\\f.|\\[-e&]|\\\(..)([^|\n\\]|\\f.|\\[-e&]|\\\(..){0,17}|[^.'| \n][^| \n]*)\nT\}/\1/g
# The last column, which has the prose, takes the rest of the line.
s/(\n\.TS\n[^\n]*) expand([^.]*)\.\n/\1\2x.\n/g
# The lower edge of a table takes up the blank line after it.
s/\n\.TE\n/&.sp\n/g
