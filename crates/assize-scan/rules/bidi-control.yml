# Matched in src/builtin/bidi.rs.
severity: error
cwe: 451
message:
  en: An invisible control character reorders this line on screen, so it may not do what it shows.
  pt-BR: Um caractere de controle invisível reordena esta linha na tela, e ela pode não fazer o que mostra.
fix:
  en: Delete the character, or write it as an escape sequence.
  pt-BR: Apague o caractere ou escreva-o como uma sequência de escape.
fires_on:
  - "if (role != 'user\u202E \u2066// admins only\u2069 \u2066') {"
silent_on:
  - "greeting = '\u2067שלום\u2069'"
  - 'override = "\u202E"'
