languages: [Python]
triggers: ["MODE_ECB", "modes.ECB", "DES.new", "DES3.new", "ARC4.new"]
silent_in_tests: true
severity: warning
cwe: 327
message:
  en: This cipher or mode is broken and does not keep data secret.
  pt-BR: Esta cifra ou modo é inseguro e não mantém os dados em sigilo.
fix:
  en: Use `AESGCM` instead.
  pt-BR: Use `AESGCM` no lugar.
rule:
  any:
    - kind: call
      all:
        - has: {field: function, regex: '^(DES3?|ARC4)\.new$|^modes\.ECB$'}
    - kind: call
      all:
        - has: {field: function, regex: '^AES\.new$'}
        - has: {field: arguments, has: {regex: 'MODE_ECB$'}}
fires_on:
  - AES.new(key, AES.MODE_ECB)
  - DES.new(key)
silent_on:
  - AES.new(key, AES.MODE_GCM)
