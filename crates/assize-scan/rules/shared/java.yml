# Text with a variable formatted or joined into it. Names in capitals are taken for constants.
built-string:
  any:
    - {kind: method_invocation, regex: '^String\.format\(\s*"[^"]*%s|^"[^"]*%s[^"]*"\s*\.formatted\('}
    - kind: binary_expression
      all:
        - has: {kind: string_literal, stopBy: {not: {kind: binary_expression}}}
        - has:
            any: [{kind: identifier}, {kind: field_access}, {kind: array_access}, {kind: method_invocation}]
            not: {regex: '^([[:word:].]+\.)?[A-Z][A-Z0-9_]+$|[Qq]uote|[Ee]scape|[Pp]laceholder'}
            stopBy: {not: {kind: binary_expression}}
