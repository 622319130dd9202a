languages: [Java]
triggers: ["Cipher.getInstance"]
silent_in_tests: true
severity: warning
cwe: 327
message:
  en: This cipher or mode is broken and does not keep data secret.
  pt-BR: Esta cifra ou modo é inseguro e não mantém os dados em sigilo.
fix:
  en: Use `AES/GCM/NoPadding` instead.
  pt-BR: Use `AES/GCM/NoPadding` no lugar.
rule:
  kind: method_invocation
  all:
    - has: {field: name, regex: '^getInstance$'}
    - has: {field: arguments, has: {nthChild: 1, regex: '(?i)^"(AES"|AES/ECB|DES|RC[24]|ARCFOUR|Blowfish)'}}
    - has: {field: object, regex: '(^|\.)Cipher$'}
fires_on:
  - class A { void f() { Cipher.getInstance("AES"); } }
  - class A { void f() { Cipher.getInstance("DES/CBC/PKCS5Padding"); } }
silent_on:
  - class A { void f() { Cipher.getInstance("AES/GCM/NoPadding"); } }
  - class A { void f() { Cipher.getInstance("RSA/ECB/OAEPPadding"); } }
