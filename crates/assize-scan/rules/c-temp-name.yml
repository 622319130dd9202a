languages: [C, Cpp]
triggers: ["mktemp(", "tmpnam(", "tempnam("]
silent_in_tests: true
severity: warning
cwe: 377
message:
  en: A temporary name is chosen before the file exists, so another process can take it first.
  pt-BR: Um nome temporário é escolhido antes de o arquivo existir; outro processo pode tomá-lo antes.
fix:
  en: Use `mkstemp` instead.
  pt-BR: Use `mkstemp` no lugar.
rule:
  kind: call_expression
  all:
    - has: {field: function, regex: '^(std::)?(mktemp|tmpnam|tempnam)$'}
fires_on:
  - void f(void) { char *path = tmpnam(NULL); }
silent_on:
  - void f(void) { int fd = mkstemp(path); }
