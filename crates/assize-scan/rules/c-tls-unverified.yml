languages: [C, Cpp]
triggers: ["CURLOPT_SSL_VERIFYPEER", "CURLOPT_SSL_VERIFYHOST"]
silent_in_tests: true
severity: warning
cwe: 295
message:
  en: The TLS certificate check is turned off, so anyone on the network can pose as the server.
  pt-BR: A verificação do certificado TLS está desligada; qualquer um na rede pode se passar pelo servidor.
fix:
  en: Keep the check on. To trust a private authority, use `CURLOPT_CAINFO`.
  pt-BR: Mantenha a verificação. Para confiar em uma autoridade privada, use `CURLOPT_CAINFO`.
rule:
  kind: call_expression
  all:
    - has: {field: function, regex: '^curl_easy_setopt$'}
    - has: {field: arguments, has: {nthChild: 2, regex: '^CURLOPT_SSL_VERIFY(PEER|HOST)$'}}
    - has: {field: arguments, has: {nthChild: 3, regex: '^(0L?|false|FALSE)$'}}
fires_on:
  - void f(void) { curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, 0L); }
silent_on:
  - void f(void) { curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, 1L); }
