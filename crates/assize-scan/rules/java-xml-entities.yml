languages: [Java]
triggers: ["external-general-entities", "external-parameter-entities", "IS_SUPPORTING_EXTERNAL_ENTITIES"]
silent_in_tests: true
severity: warning
cwe: 611
message:
  en: The XML parser resolves external entities, so a document can read local files.
  pt-BR: O analisador de XML resolve entidades externas; um documento pode ler arquivos locais.
fix:
  en: Leave external entities off, and set `disallow-doctype-decl`.
  pt-BR: Deixe as entidades externas desligadas e ative `disallow-doctype-decl`.
rule:
  kind: method_invocation
  all:
    - has: {field: name, regex: '^set(Feature|Property)$'}
    - has: {field: arguments, has: {nthChild: 1, regex: 'external-(general|parameter)-entities|EXTERNAL_ENTITIES'}}
    - has: {field: arguments, has: {nthChild: 2, regex: '^(true|Boolean\.TRUE)$'}}
fires_on:
  - class A { void f() { f.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, true); } }
silent_on:
  - class A { void f() { f.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false); } }
