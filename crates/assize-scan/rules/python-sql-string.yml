languages: [Python]
triggers: ["execute", "executemany", "executescript", "raw", "read_sql", "read_sql_query", "text"]
silent_in_tests: true
severity: warning
cwe: 89
message:
  en: An SQL statement is built from a variable, whose content can change the query.
  pt-BR: Uma instrução SQL é montada com uma variável, cujo conteúdo pode alterar a consulta.
fix:
  en: 'Pass the values as parameters: `cursor.execute("... WHERE id = %s", [id])`.'
  pt-BR: 'Passe os valores como parâmetros: `cursor.execute("... WHERE id = %s", [id])`.'
built:
  into: sql
  calls:
    - {names: "{,*.}{execute,executemany,executescript,raw,read_sql,read_sql_query,text}", at: 0 sql query}
fires_on:
  - db.execute(f"SELECT * FROM users WHERE name = '{name}'")
  - db.execute("DELETE FROM users WHERE id = %s" % user_id)
  - db.execute("SELECT a FROM t WHERE id = " + key)
silent_on:
  - db.execute("SELECT * FROM users WHERE id = %s", [key])
  - db.execute(f"SELECT * FROM {table} WHERE id = ?", [key])
  - db.execute(f"SELECT * FROM t WHERE id IN ({placeholders})", ids)
