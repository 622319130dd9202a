languages: [Rust]
triggers: ["danger_accept_invalid_certs", "danger_accept_invalid_hostnames", "SslVerifyMode::NONE"]
silent_in_tests: true
severity: warning
cwe: 295
message:
  en: The TLS certificate check is turned off, so anyone on the network can pose as the server.
  pt-BR: A verificação do certificado TLS está desligada; qualquer um na rede pode se passar pelo servidor.
fix:
  en: Keep the check on. To trust a private authority, use `add_root_certificate`.
  pt-BR: Mantenha a verificação. Para confiar em uma autoridade privada, use `add_root_certificate`.
rule:
  any:
    - kind: arguments
      regex: '^\(true\)$'
      follows: {regex: '\.danger_accept_invalid_(certs|hostnames)$'}
    - kind: call_expression
      all:
        - has: {field: function, regex: '\.set_verify$'}
        - has: {field: arguments, has: {regex: 'SslVerifyMode::NONE$'}}
fires_on:
  - fn f() { Client::builder().danger_accept_invalid_certs(true).build(); }
  - fn f() { builder.set_verify(SslVerifyMode::NONE); }
silent_on:
  - fn f() { Client::builder().danger_accept_invalid_certs(options.insecure); }
