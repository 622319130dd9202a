languages: [Java]
triggers: ["enableDefaultTyping", "LaissezFaireSubTypeValidator"]
silent_in_tests: true
severity: warning
cwe: 502
message:
  en: This deserialiser can build any object, so whoever writes the data can run code.
  pt-BR: Este desserializador pode criar qualquer objeto; quem escreve os dados pode executar código.
fix:
  en: Use `@JsonSubTypes` instead.
  pt-BR: Use `@JsonSubTypes` no lugar.
rule:
  any:
    - kind: method_invocation
      all:
        - has: {field: name, regex: '^enableDefaultTyping$'}
    - kind: method_invocation
      all:
        - has: {field: name, regex: '^activateDefaultTyping$'}
        - has: {field: arguments, has: {regex: '^LaissezFaire'}}
fires_on:
  - class A { void f() { mapper.enableDefaultTyping(); } }
silent_on:
  - class A { void f() { mapper.activateDefaultTyping(validator); } }
