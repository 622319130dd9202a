languages: [JavaScript, TypeScript, Tsx]
triggers: ["createCipher", "createCipheriv"]
silent_in_tests: true
severity: warning
cwe: 327
message:
  en: This cipher or mode is broken and does not keep data secret.
  pt-BR: Esta cifra ou modo é inseguro e não mantém os dados em sigilo.
fix:
  en: Use `createCipheriv("aes-256-gcm", key, iv)` instead.
  pt-BR: Use `createCipheriv("aes-256-gcm", key, iv)` no lugar.
rule:
  any:
    - kind: call_expression
      all:
        - has: {field: function, regex: '^crypto\.createCipher$'}
    - kind: call_expression
      all:
        - has: {field: function, regex: '(^|\.)createCipheriv$'}
        - has: {field: arguments, has: {nthChild: 1, regex: '(?i)^.(des|rc[24]|bf)\b|-ecb.$'}}
fires_on:
  - crypto.createCipheriv("aes-128-ecb", key, null);
  - crypto.createCipher("aes192", password);
silent_on:
  - crypto.createCipheriv("aes-256-gcm", key, iv);
