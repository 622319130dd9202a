languages: [Python]
triggers: ["tempfile.mktemp"]
silent_in_tests: true
severity: warning
cwe: 377
message:
  en: A temporary name is chosen before the file exists, so another process can take it first.
  pt-BR: Um nome temporário é escolhido antes de o arquivo existir; outro processo pode tomá-lo antes.
fix:
  en: Use `tempfile.NamedTemporaryFile` instead.
  pt-BR: Use `tempfile.NamedTemporaryFile` no lugar.
rule:
  kind: call
  all:
    - has: {field: function, regex: '^tempfile\.mktemp$'}
fires_on:
  - path = tempfile.mktemp()
silent_on:
  - handle, path = tempfile.mkstemp()
