languages: [C, Cpp]
triggers: ["gets("]
silent_in_tests: true
severity: error
cwe: 242
message:
  en: '`gets` cannot know the buffer''s size, so a long line overflows it.'
  pt-BR: '`gets` não conhece o tamanho do buffer; uma linha longa o estoura.'
fix:
  en: Use `fgets(buffer, sizeof buffer, stdin)` instead.
  pt-BR: Use `fgets(buffer, sizeof buffer, stdin)` no lugar.
rule:
  kind: call_expression
  all:
    - has: {field: function, regex: '^(std::)?gets$'}
    - has: {field: arguments, has: {nthChild: 1, kind: identifier}}
    - has: {field: arguments, not: {has: {nthChild: 2}}}
fires_on:
  - void f(void) { gets(line); }
silent_on:
  - void f(void) { fgets(line, sizeof line, stdin); }
  - void f(void) { reader.gets(line); }
