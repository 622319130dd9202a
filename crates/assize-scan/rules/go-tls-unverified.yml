languages: [Go]
triggers: ["InsecureSkipVerify"]
silent_in_tests: true
severity: warning
cwe: 295
message:
  en: The TLS certificate check is turned off, so anyone on the network can pose as the server.
  pt-BR: A verificação do certificado TLS está desligada; qualquer um na rede pode se passar pelo servidor.
fix:
  en: Keep the check on. To trust a private authority, use `RootCAs`.
  pt-BR: Mantenha a verificação. Para confiar em uma autoridade privada, use `RootCAs`.
rule:
  any:
    - kind: keyed_element
      regex: '^InsecureSkipVerify\s*:\s*true$'
      not: {inside: {regex: 'Verify(PeerCertificate|Connection)'}}
    - kind: assignment_statement
      regex: '\.InsecureSkipVerify\s*=\s*true$'
fires_on:
  - 'func f() { c := &tls.Config{InsecureSkipVerify: true} }'
  - func f() { c.InsecureSkipVerify = true }
silent_on:
  - 'func f() { c := &tls.Config{InsecureSkipVerify: flag} }'
  - 'func f() { c := &tls.Config{InsecureSkipVerify: true, VerifyConnection: pin} }'
