languages: [Go]
triggers: ["rsa.GenerateKey"]
silent_in_tests: true
severity: warning
cwe: 326
message:
  en: An RSA key shorter than 2048 bits is within reach of factoring.
  pt-BR: Uma chave RSA com menos de 2048 bits está ao alcance da fatoração.
fix:
  en: Use `rsa.GenerateKey(rand.Reader, 3072)` instead.
  pt-BR: Use `rsa.GenerateKey(rand.Reader, 3072)` no lugar.
rule:
  kind: call_expression
  all:
    - has: {field: function, regex: '^rsa\.GenerateKey$'}
    - has: {field: arguments, has: {regex: '^(512|768|1024)$'}}
fires_on:
  - func f() { key, err := rsa.GenerateKey(rand.Reader, 1024) }
silent_on:
  - func f() { key, err := rsa.GenerateKey(rand.Reader, 2048) }
