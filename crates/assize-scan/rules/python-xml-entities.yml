languages: [Python]
triggers: ["resolve_entities"]
silent_in_tests: true
severity: warning
cwe: 611
message:
  en: The XML parser resolves external entities, so a document can read local files.
  pt-BR: O analisador de XML resolve entidades externas; um documento pode ler arquivos locais.
fix:
  en: Use `resolve_entities=False` instead.
  pt-BR: Use `resolve_entities=False` no lugar.
rule:
  kind: call
  all:
    - has: {field: function, regex: 'XMLParser$'}
    - has: {field: arguments, has: {regex: '^resolve_entities\s*=\s*True$'}}
fires_on:
  - etree.XMLParser(resolve_entities=True)
silent_on:
  - etree.XMLParser(resolve_entities=False)
