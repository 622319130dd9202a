languages: [Java]
triggers: [".execute(", "executeQuery(", "executeUpdate(", "prepareStatement(", "createQuery(", "createNativeQuery(", ".query(", "queryForObject(", "queryForList(", ".update(", "rawQuery(", "execSQL("]
requires: ["SELECT", "select", "INSERT", "insert", "UPDATE", "update", "DELETE", "delete", "Select"]
silent_in_tests: true
severity: warning
cwe: 89
message:
  en: An SQL statement is built from a variable, whose content can change the query.
  pt-BR: Uma instrução SQL é montada com uma variável, cujo conteúdo pode alterar a consulta.
fix:
  en: 'Pass the values as parameters: `prepareStatement("... WHERE id = ?")`.'
  pt-BR: 'Passe os valores como parâmetros: `prepareStatement("... WHERE id = ?")`.'
rule:
  kind: method_invocation
  all:
    - has: {field: name, regex: '^(execute(Query|Update)?|prepareStatement|create(Native)?Query|query(ForObject|ForList)?|update|rawQuery|execSQL)$'}
    - has: {field: arguments, has: {nthChild: 1, matches: built-string, all: [{regex: '(?is)^[^"''`]{0,24}["''`]+\s*(select\s.*\sfrom\s|insert\s+into\s|update\s.*\sset\s|delete\s+from\s)'}, {regex: '(?i)([=<>]|\blike|\bvalues\s*\(|\bin\s*\()\s*(\\?["''])?%*(%s|"\s*\+)'}]}}
fires_on:
  - class A { void f() { s.executeQuery("SELECT * FROM users WHERE name = '" + name + "'"); } }
silent_on:
  - class A { void f() { c.prepareStatement("SELECT * FROM " + table + " WHERE id = ?"); } }
  - class A { void f() { s.executeQuery("SELECT * FROM users WHERE kind = " + KIND); } }
