# Text with a variable formatted or joined into it.
built-string:
  any:
    - {kind: call_expression, regex: '^fmt\.Sprintf\(\s*("[^"]*|`[^`]*)%[sv]'}
    - kind: binary_expression
      all:
        - has: {any: [{kind: interpreted_string_literal}, {kind: raw_string_literal}], stopBy: {not: {kind: binary_expression}}}
        - has:
            any: [{kind: identifier}, {kind: selector_expression}, {kind: index_expression}, {kind: call_expression}]
            not: {regex: '^strconv\.|[Qq]uote|[Ee]scape|[Pp]laceholder'}
            stopBy: {not: {kind: binary_expression}}
