a: &a [x, {y: ~}, 'it''s']
b: *a # c
? c
: !!str 1
d: >-
  e
  # f
g:
- "\u00e9
  h"
-
