languages: [Python]
triggers: ["eval(", "exec("]
requires: ["request."]
silent_in_tests: true
severity: error
cwe: 95
message:
  en: Data from the request is run as code.
  pt-BR: Dados da requisição são executados como código.
fix:
  en: Parse it as data with `ast.literal_eval`, or look the action up in a table.
  pt-BR: Leia-o como dado com `ast.literal_eval` ou busque a ação em uma tabela.
rule:
  kind: call
  all:
    - has: {field: function, regex: '^(eval|exec)$'}
    - has: {field: arguments, has: {nthChild: 1, matches: from-request}}
fires_on:
  - eval(request.args.get("q"))
silent_on:
  - eval(FORMULAS[request.args["name"]])
