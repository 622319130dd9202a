languages: [Go]
triggers: ["des.NewCipher", "des.NewTripleDESCipher", "rc4.NewCipher"]
silent_in_tests: true
severity: warning
cwe: 327
message:
  en: This cipher or mode is broken and does not keep data secret.
  pt-BR: Esta cifra ou modo é inseguro e não mantém os dados em sigilo.
fix:
  en: Use `aes.NewCipher, cipher.NewGCM` instead.
  pt-BR: Use `aes.NewCipher, cipher.NewGCM` no lugar.
rule:
  kind: call_expression
  all:
    - has: {field: function, regex: '^(des|rc4)\.New(TripleDES)?Cipher$'}
fires_on:
  - func f() { block, err := des.NewCipher(key) }
silent_on:
  - func f() { block, err := aes.NewCipher(key) }
