languages: [Go]
triggers: [".Query", ".QueryRow", ".Exec", ".Prepare", ".QueryContext", ".QueryRowContext", ".ExecContext", ".PrepareContext", ".Raw"]
silent_in_tests: true
severity: warning
cwe: 89
message:
  en: An SQL statement is built from a variable, whose content can change the query.
  pt-BR: Uma instrução SQL é montada com uma variável, cujo conteúdo pode alterar a consulta.
fix:
  en: 'Pass the values as parameters: `db.Query("... WHERE id = $1", id)`.'
  pt-BR: 'Passe os valores como parâmetros: `db.Query("... WHERE id = $1", id)`.'
built:
  into: sql
  calls:
    - {names: "*.{query,queryrow,exec,prepare}{,context} *.raw", at: text}
fires_on:
  - func f() { db.Query("SELECT * FROM users WHERE id = " + id) }
  - func f() { db.ExecContext(ctx, fmt.Sprintf("DELETE FROM users WHERE name = '%s'", name)) }
silent_on:
  - func f() { db.Query("SELECT * FROM users WHERE id = $1", id) }
  - func f() { db.Query(fmt.Sprintf("SELECT * FROM %s WHERE id = %d", table, id)) }
