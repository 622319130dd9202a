languages: [Python]
triggers: ["AutoAddPolicy", "WarningPolicy"]
silent_in_tests: true
severity: warning
cwe: 322
message:
  en: Any SSH host key is accepted, so anyone on the network can pose as the server.
  pt-BR: Qualquer chave de host SSH é aceita; qualquer um na rede pode se passar pelo servidor.
fix:
  en: Use `paramiko.RejectPolicy()` instead.
  pt-BR: Use `paramiko.RejectPolicy()` no lugar.
rule:
  kind: call
  all:
    - has: {field: function, regex: '\.set_missing_host_key_policy$'}
    - has: {field: arguments, has: {regex: '(AutoAdd|Warning)Policy'}}
fires_on:
  - client.set_missing_host_key_policy(paramiko.AutoAddPolicy())
silent_on:
  - from paramiko import AutoAddPolicy
