# A value that is not written out in place. Names in capitals are taken for constants.
variable:
  any: [{kind: identifier}, {kind: attribute}, {kind: subscript}, {kind: call}]
  not: {regex: '^([[:word:].]+\.)?_*[A-Z][A-Z0-9_]+$|^(shlex\.|pipes\.)?(quote|join)\(|^(int|float|len)\(|^sys\.executable$|^["''].*["'']\.join\(.*["''](\?|%s)|placeholders?$'}
# Text with a variable formatted or joined into it.
built-string:
  any:
    - {kind: string, has: {kind: interpolation, has: {field: expression, matches: variable}}}
    - {kind: concatenated_string, has: {kind: string, has: {kind: interpolation, has: {field: expression, matches: variable}}}}
    - kind: binary_operator
      all:
        - has: {field: operator, regex: '^[+%]$'}
        - has: {kind: string, stopBy: {not: {kind: binary_operator}}}
        - has: {matches: variable, stopBy: {not: {any: [{kind: binary_operator}, {kind: tuple}]}}}
    - kind: call
      all:
        - has: {field: function, regex: '["'']\s*\.format$'}
        - has: {field: arguments, has: {any: [{matches: variable}, {kind: keyword_argument, has: {field: value, matches: variable}}]}}
# Text that comes straight from a Flask or Django request.
request-data:
  any: [{kind: attribute}, {kind: subscript}, {kind: call}]
  regex: '^((self|flask)\.)?request\.(args|form|values|data|json|cookies|headers|get_data\(\)|get_json\(\)|GET|POST|COOKIES|body|query_params)(\[[^\]]*\]|\.get\([^()]*\)|\.(decode|strip)\([^()]*\))*$'
# Request data as it is, or formatted into text, with no call or lookup in between that could clean it.
from-request:
  any:
    - matches: request-data
    - matches: built-string
      has:
        matches: request-data
        stopBy: {any: [{kind: call}, {kind: subscript}, {kind: conditional_expression}, {kind: comparison_operator}]}
