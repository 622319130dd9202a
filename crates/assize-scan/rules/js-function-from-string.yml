languages: [JavaScript, TypeScript, Tsx]
triggers: ["Function("]
silent_in_tests: true
severity: warning
cwe: 95
message:
  en: A value that is not a constant is run as code.
  pt-BR: Um valor que não é constante é executado como código.
fix:
  en: Parse it as data with `JSON.parse`, or look the action up in a table.
  pt-BR: Leia-o como dado com `JSON.parse` ou busque a ação em uma tabela.
rule:
  kind: new_expression
  all:
    - has: {field: constructor, regex: ^Function$}
    - has: {field: arguments, has: {nthChild: {position: 1, reverse: true}, any: [{matches: built-string}, {matches: variable}]}}
fires_on:
  - new Function("a", body);
silent_on:
  - new Function("return this");
