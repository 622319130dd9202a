languages: [Python]
triggers: ["execute(", "executemany(", "executescript(", ".raw(", "read_sql(", "read_sql_query(", "text("]
requires: ["request."]
silent_in_tests: true
severity: error
cwe: 89
message:
  en: Data from the request is written straight into an SQL statement.
  pt-BR: Dados da requisição são escritos direto em uma instrução SQL.
fix:
  en: 'Pass the values as parameters: `cursor.execute("... WHERE id = %s", [id])`.'
  pt-BR: 'Passe os valores como parâmetros: `cursor.execute("... WHERE id = %s", [id])`.'
rule:
  kind: call
  all:
    - has: {field: function, regex: '(^|\.)(execute|executemany|executescript|raw|read_sql|read_sql_query|text)$'}
    - has: {field: arguments, has: {nthChild: 1, matches: from-request, regex: '(?is)^[^"''`]{0,24}["''`]+\s*(select\s.*\sfrom\s|insert\s+into\s|update\s.*\sset\s|delete\s+from\s)'}}
fires_on:
  - db.execute("SELECT * FROM users WHERE id = " + request.args["id"])
silent_on:
  - db.execute("SELECT * FROM users WHERE id = ?", [request.args["id"]])
  - db.execute(f"SELECT * FROM t WHERE id = {int(request.args['id'])}")
