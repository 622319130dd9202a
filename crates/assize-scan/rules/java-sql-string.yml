languages: [Java]
triggers: ["execute", "executeQuery", "executeUpdate", "prepareStatement", "createQuery", "createNativeQuery", "query", "queryForObject", "queryForList", "update", "rawQuery", "execSQL"]
silent_in_tests: true
severity: warning
cwe: 89
message:
  en: An SQL statement is built from a variable, whose content can change the query.
  pt-BR: Uma instrução SQL é montada com uma variável, cujo conteúdo pode alterar a consulta.
fix:
  en: 'Pass the values as parameters: `prepareStatement("... WHERE id = ?")`.'
  pt-BR: 'Passe os valores como parâmetros: `prepareStatement("... WHERE id = ?")`.'
built:
  into: sql
  calls:
    - {names: "{,*.}{execute,executequery,executeupdate,preparestatement,createquery,createnativequery}"}
    - {names: "{,*.}{query,queryforobject,queryforlist,update,rawquery,execsql}"}
fires_on:
  - class A { void f() { s.executeQuery("SELECT * FROM users WHERE name = '" + name + "'"); } }
silent_on:
  - class A { void f() { c.prepareStatement("SELECT * FROM " + table + " WHERE id = ?"); } }
  - class A { void f() { s.executeQuery("SELECT * FROM users WHERE kind = " + KIND); } }
