languages: [JavaScript, TypeScript, Tsx]
triggers: ["debugger"]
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
  kind: debugger_statement
fires_on:
  - debugger;
silent_on:
  - const mode = "debugger";
