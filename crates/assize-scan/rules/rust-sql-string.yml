languages: [Rust]
triggers: ["query", "query_as", "query_row", "query_one", "query_scalar", "sql_query", "execute", "prepare"]
silent_in_tests: true
severity: warning
cwe: 89
message:
  en: An SQL statement is built from a variable, whose content can change the query.
  pt-BR: Uma instrução SQL é montada com uma variável, cujo conteúdo pode alterar a consulta.
fix:
  en: 'Pass the values as parameters: `query("... WHERE id = $1").bind(id)`.'
  pt-BR: 'Passe os valores como parâmetros: `query("... WHERE id = $1").bind(id)`.'
built:
  into: sql
  calls:
    - {names: "{,*.}{query,query_as,query_row,query_one,query_scalar,sql_query,execute,prepare}"}
fires_on:
  - fn f() { sqlx::query(&format!("SELECT * FROM users WHERE name = '{name}'")); }
silent_on:
  - fn f() { sqlx::query(&format!("SELECT * FROM {table} WHERE id = $1")).bind(id); }
