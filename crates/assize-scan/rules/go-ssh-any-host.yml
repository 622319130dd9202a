languages: [Go]
triggers: ["InsecureIgnoreHostKey"]
silent_in_tests: true
severity: warning
cwe: 322
message:
  en: Any SSH host key is accepted, so anyone on the network can pose as the server.
  pt-BR: Qualquer chave de host SSH é aceita; qualquer um na rede pode se passar pelo servidor.
fix:
  en: Use `knownhosts.New(path)` instead.
  pt-BR: Use `knownhosts.New(path)` no lugar.
rule:
  kind: call_expression
  all:
    - has: {field: function, regex: 'ssh\.InsecureIgnoreHostKey$'}
fires_on:
  - func f() { c.HostKeyCallback = ssh.InsecureIgnoreHostKey() }
silent_on:
  - func f() { c.HostKeyCallback = ssh.FixedHostKey(key) }
