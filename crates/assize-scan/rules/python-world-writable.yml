languages: [Python]
triggers: ["0o777", "0o666"]
silent_in_tests: true
severity: warning
cwe: 732
message:
  en: Every user of the machine is allowed to write to this file.
  pt-BR: Todos os usuários da máquina ganham permissão para escrever neste arquivo.
fix:
  en: Use `0o600` instead.
  pt-BR: Use `0o600` no lugar.
rule:
  kind: call
  all:
    - has: {field: function, regex: '\.f?chmod$'}
    - has: {field: arguments, has: {regex: '^0o(777|666)$'}}
fires_on:
  - os.chmod(path, 0o777)
silent_on:
  - os.chmod(path, 0o666 & ~umask)
