languages: [JavaScript, TypeScript, Tsx]
triggers: ["exec(", "execSync(", "execAsync("]
requires: ["child_process"]
silent_in_tests: true
severity: error
cwe: 78
message:
  en: Data from the request goes straight into a shell command.
  pt-BR: Dados da requisição vão direto para um comando de shell.
fix:
  en: 'Pass the program and its arguments separately, without a shell: `execFile("ping", ["--", host])`.'
  pt-BR: 'Passe o programa e os argumentos separados, sem shell: `execFile("ping", ["--", host])`.'
rule:
  kind: call_expression
  all:
    - has: {field: function, regex: '^((child_?[pP]rocess|cp|require\(["''](node:)?child_process["'']\))\.)?exec(Sync|Async)?$'}
    - has: {field: arguments, has: {nthChild: 1, matches: from-request}}
fires_on:
  - |-
    import { exec } from "node:child_process";
    exec("ping " + req.query.host);
  - |-
    import { exec } from "node:child_process";
    exec(`ping ${req.body.host}`);
silent_on:
  - |-
    import { exec } from "node:child_process";
    exec(commands[req.query.name]);
  - |-
    import { exec } from "node:child_process";
    exec("ping " + quote(req.query.host));
  - |-
    import { exec } from "node:child_process";
    pattern.exec(req.query.host);
