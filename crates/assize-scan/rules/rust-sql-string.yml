languages: [Rust]
triggers: ["SELECT", "INSERT", "UPDATE", "DELETE"]
requires: ["format!"]
silent_in_tests: true
severity: warning
cwe: 89
message:
  en: An SQL statement is built from a variable, whose content can change the query.
  pt-BR: Uma instrução SQL é montada com uma variável, cujo conteúdo pode alterar a consulta.
fix:
  en: 'Pass the values as parameters: `query("... WHERE id = $1").bind(id)`.'
  pt-BR: 'Passe os valores como parâmetros: `query("... WHERE id = $1").bind(id)`.'
rule:
  kind: call_expression
  all:
    - has: {field: function, regex: '(^|\.|::)(query(_as|_row|_one|_scalar)?|sql_query|execute|prepare)(::<.*>)?$'}
    - has: {field: arguments, has: {nthChild: 1, all: [{regex: '^&?format!\(\s*'}, {regex: '(?is)^[^"''`]{0,24}["''`]+\s*(select\s.*\sfrom\s|insert\s+into\s|update\s.*\sset\s|delete\s+from\s)'}, {regex: '(?i)([=<>]|\blike|\bvalues\s*\(|\bin\s*\()\s*(\\?["''])?%*(\{)'}]}}
fires_on:
  - fn f() { sqlx::query(&format!("SELECT * FROM users WHERE name = '{name}'")); }
silent_on:
  - fn f() { sqlx::query(&format!("SELECT * FROM {table} WHERE id = $1")).bind(id); }
