languages: [Rust]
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
  kind: call_expression
  all:
    - has: {field: function, regex: '(Permissions::from_mode|\.set_mode)$'}
    - has: {field: arguments, has: {regex: '^0o(777|666)$'}}
fires_on:
  - fn f() { fs::set_permissions(path, Permissions::from_mode(0o777)); }
silent_on:
  - fn f() { permissions.set_mode(mode & 0o777); }
