languages: [Python]
triggers: ["breakpoint()", "pdb.set_trace", "ipdb.set_trace"]
silent_in_tests: true
severity: warning
cwe: 489
message:
  en: A breakpoint is left in the code.
  pt-BR: Um ponto de parada ficou no código.
fix:
  en: Delete it.
  pt-BR: Apague-o.
rule:
  kind: expression_statement
  regex: '^(breakpoint|i?pdb\.set_trace)\(\)$'
fires_on:
  - breakpoint()
  - import pdb; pdb.set_trace()
silent_on:
  - debugger.breakpoint()
