languages: [JavaScript, TypeScript, Tsx]
triggers: ["rejectUnauthorized", "NODE_TLS_REJECT_UNAUTHORIZED"]
silent_in_tests: true
severity: warning
cwe: 295
message:
  en: The TLS certificate check is turned off, so anyone on the network can pose as the server.
  pt-BR: A verificação do certificado TLS está desligada; qualquer um na rede pode se passar pelo servidor.
fix:
  en: Keep the check on. To trust a private authority, use `NODE_EXTRA_CA_CERTS`.
  pt-BR: Mantenha a verificação. Para confiar em uma autoridade privada, use `NODE_EXTRA_CA_CERTS`.
rule:
  any:
    - kind: pair
      regex: '^["'']?rejectUnauthorized["'']?\s*:\s*false$'
    - kind: assignment_expression
      regex: '^process\.env[[:^word:]]+NODE_TLS_REJECT_UNAUTHORIZED[[:^word:]]*=\s*["'']?0["'']?$'
fires_on:
  - 'new https.Agent({ rejectUnauthorized: false });'
  - process.env.NODE_TLS_REJECT_UNAUTHORIZED = "0";
silent_on:
  - 'new https.Agent({ rejectUnauthorized: true });'
