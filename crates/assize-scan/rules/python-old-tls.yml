languages: [Python]
triggers: ["PROTOCOL_SSLv2", "PROTOCOL_SSLv3", "PROTOCOL_TLSv1", "PROTOCOL_TLSv1_1"]
silent_in_tests: true
severity: warning
cwe: 326
message:
  en: A protocol older than TLS 1.2 is selected.
  pt-BR: Foi escolhido um protocolo anterior ao TLS 1.2.
fix:
  en: Use `ssl.create_default_context()` instead.
  pt-BR: Use `ssl.create_default_context()` no lugar.
rule:
  kind: call
  all:
    - has: {field: function, regex: '(SSLContext|wrap_socket)$'}
    - has: {field: arguments, has: {regex: 'ssl\.PROTOCOL_(SSLv[23]|TLSv1(_1)?)$'}}
fires_on:
  - ssl.SSLContext(ssl.PROTOCOL_TLSv1)
silent_on:
  - ssl.SSLContext(ssl.PROTOCOL_TLSv1_2)
