languages: [Python]
triggers: ["verify", "_create_unverified_context", "CERT_NONE"]
silent_in_tests: true
severity: warning
cwe: 295
message:
  en: The TLS certificate check is turned off, so anyone on the network can pose as the server.
  pt-BR: A verificação do certificado TLS está desligada; qualquer um na rede pode se passar pelo servidor.
fix:
  en: Keep the check on. To trust a private authority, use `verify="ca.pem"`.
  pt-BR: Mantenha a verificação. Para confiar em uma autoridade privada, use `verify="ca.pem"`.
rule:
  any:
    - kind: call
      all:
        - has: {field: function, regex: '(?i)(^(requests|httpx)\.[[:word:]]+|(session|client)\.(get|post|put|patch|delete|head|request))$'}
        - has: {field: arguments, has: {regex: '^verify\s*=\s*False$'}}
    - kind: attribute
      regex: '^ssl\._create_unverified_context$'
    - kind: assignment
      regex: '^[[:word:].]+\.verify_mode\s*=\s*ssl\.CERT_NONE$'
fires_on:
  - requests.get(url, verify=False)
  - context = ssl._create_unverified_context()
  - context.verify_mode = ssl.CERT_NONE
silent_on:
  - requests.get(url, verify="ca.pem")
  - archive.open(verify=False)
