languages: [Go]
triggers: ["VersionTLS10", "VersionTLS11", "VersionSSL30"]
silent_in_tests: true
severity: warning
cwe: 326
message:
  en: A protocol older than TLS 1.2 is selected.
  pt-BR: Foi escolhido um protocolo anterior ao TLS 1.2.
fix:
  en: Use `tls.VersionTLS12` instead.
  pt-BR: Use `tls.VersionTLS12` no lugar.
rule:
  kind: keyed_element
  regex: '^MinVersion\s*:\s*tls\.Version(TLS1[01]|SSL30)$'
fires_on:
  - 'func f() { c := tls.Config{MinVersion: tls.VersionTLS10} }'
silent_on:
  - func f() { old := version == tls.VersionTLS10 }
