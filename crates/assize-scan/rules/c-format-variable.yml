languages: [C, Cpp]
triggers: ["printf(", "fprintf(", "syslog("]
silent_in_tests: true
severity: warning
cwe: 134
message:
  en: A variable is used as the format, so a `%` in it reads or writes memory.
  pt-BR: Uma variável é usada como formato; um `%` nela lê ou escreve na memória.
fix:
  en: Use `printf("%s", text)` instead.
  pt-BR: Use `printf("%s", text)` no lugar.
rule:
  any:
    - kind: call_expression
      all:
        - has: {field: function, regex: '^printf$'}
        - has: {field: arguments, has: {nthChild: 1, any: [{kind: identifier}, {kind: subscript_expression}], regex: '^[a-z]'}}
        - has: {field: arguments, not: {has: {nthChild: 2}}}
    - kind: call_expression
      all:
        - has: {field: function, regex: '^(fprintf|syslog)$'}
        - has: {field: arguments, has: {nthChild: 2, any: [{kind: identifier}, {kind: subscript_expression}], regex: '^[a-z]'}}
        - has: {field: arguments, not: {has: {nthChild: 3}}}
fires_on:
  - void f(void) { printf(argv[1]); }
  - void f(void) { fprintf(stderr, message); }
silent_on:
  - void f(void) { printf("%s", text); }
  - void f(void) { printf(format, value); }
  - void f(void) { printf(USAGE); }
