languages: [Java]
triggers: ["ObjectInputStream(", "XMLDecoder("]
silent_in_tests: true
severity: warning
cwe: 502
message:
  en: This deserialiser can build any object, so whoever writes the data can run code.
  pt-BR: Este desserializador pode criar qualquer objeto; quem escreve os dados pode executar código.
fix:
  en: Use a data-only format such as JSON for anything that others can write.
  pt-BR: Use um formato só de dados, como JSON, para tudo o que terceiros possam escrever.
rule:
  kind: object_creation_expression
  all:
    - has: {field: type, regex: '(^|\.)(ObjectInputStream|XMLDecoder)$'}
    - not: {inside: {kind: method_declaration, stopBy: end, regex: setObjectInputFilter}}
fires_on:
  - class A { void f() { new ObjectInputStream(socket.getInputStream()).readObject(); } }
silent_on:
  - class A { void f() { var in = new ObjectInputStream(data); in.setObjectInputFilter(filter); } }
