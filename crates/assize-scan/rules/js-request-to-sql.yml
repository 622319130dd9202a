languages: [JavaScript, TypeScript, Tsx]
triggers: ["SELECT", "INSERT", "UPDATE", "DELETE", "select", "insert", "update", "delete"]
requires: ["req.query", "req.params", "req.body", "req.headers", "req.cookies", "request.query", "request.params", "request.body", "request.headers", "request.cookies"]
silent_in_tests: true
severity: error
cwe: 89
message:
  en: Data from the request is written straight into an SQL statement.
  pt-BR: Dados da requisição são escritos direto em uma instrução SQL.
fix:
  en: 'Pass the values as parameters: `db.query("... WHERE id = $1", [id])`.'
  pt-BR: 'Passe os valores como parâmetros: `db.query("... WHERE id = $1", [id])`.'
rule:
  kind: call_expression
  all:
    - has: {field: function, regex: '\.(query|execute|exec|raw|prepare|run|all|get|\$(query|execute)RawUnsafe)$'}
    - has: {field: arguments, has: {nthChild: 1, matches: from-request, regex: '(?is)^[^"''`]{0,24}["''`]+\s*(select\s.*\sfrom\s|insert\s+into\s|update\s.*\sset\s|delete\s+from\s)'}}
fires_on:
  - db.query("SELECT * FROM users WHERE id = " + req.params.id);
silent_on:
  - db.query("SELECT * FROM users WHERE id = ?", [req.params.id]);
  - db.query(`SELECT * FROM users WHERE id = ${Number(req.params.id)}`);
