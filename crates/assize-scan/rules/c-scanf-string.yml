languages: [C, Cpp]
triggers: ["scanf", "fscanf"]
silent_in_tests: true
severity: warning
cwe: 120
message:
  en: '`%s` without a width reads a word of any length into the buffer.'
  pt-BR: '`%s` sem largura lê uma palavra de qualquer tamanho para o buffer.'
fix:
  en: Give a width one less than the buffer's size, such as `%63s`.
  pt-BR: Dê uma largura um a menos que o tamanho do buffer, como `%63s`.
rule:
  kind: call_expression
  all:
    - has: {field: function, regex: '^(std::)?f?scanf$'}
    - has: {field: arguments, has: {kind: string_literal, regex: '[^%]%s'}}
fires_on:
  - void f(void) { scanf("%s", name); }
silent_on:
  - void f(void) { scanf("%63s", name); }
