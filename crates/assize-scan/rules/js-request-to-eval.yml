languages: [JavaScript, TypeScript, Tsx]
triggers: ["eval"]
requires: ["req.", "request."]
silent_in_tests: true
severity: error
cwe: 95
message:
  en: Data from the request is run as code.
  pt-BR: Dados da requisição são executados como código.
fix:
  en: Parse it as data with `JSON.parse`, or look the action up in a table.
  pt-BR: Leia-o como dado com `JSON.parse` ou busque a ação em uma tabela.
rule:
  kind: call_expression
  all:
    - has: {field: function, regex: '^((window|globalThis|global)\.)?eval$'}
    - has: {field: arguments, has: {nthChild: 1, matches: from-request}}
fires_on:
  - eval(req.body.expression);
silent_on:
  - eval(formulas[req.body.name]);
