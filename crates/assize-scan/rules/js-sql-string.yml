languages: [JavaScript, TypeScript, Tsx]
triggers: ["query", "execute", "exec", "raw", "prepare", ".run", ".all", ".get", "$queryRawUnsafe", "$executeRawUnsafe"]
silent_in_tests: true
severity: warning
cwe: 89
message:
  en: An SQL statement is built from a variable, whose content can change the query.
  pt-BR: Uma instrução SQL é montada com uma variável, cujo conteúdo pode alterar a consulta.
fix:
  en: 'Pass the values as parameters: `db.query("... WHERE id = $1", [id])`.'
  pt-BR: 'Passe os valores como parâmetros: `db.query("... WHERE id = $1", [id])`.'
built:
  into: sql
  calls:
    - {names: "*.{query,execute,exec,raw,prepare,run,all,get,$queryrawunsafe,$executerawunsafe}", at: "0 text[] sql"}
fires_on:
  - db.query(`SELECT * FROM users WHERE id = ${id}`);
  - db.execute("DELETE FROM users WHERE name = '" + name + "'");
silent_on:
  - db.query("SELECT * FROM users WHERE id = $1", [id]);
  - db.query(sql`SELECT * FROM users WHERE id = ${id}`);
  - db.raw`SELECT * FROM users WHERE id = ${id}`;
  - db.query(`SELECT * FROM ${table} WHERE id = ?`, [id]);
