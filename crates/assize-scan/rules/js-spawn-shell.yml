languages: [JavaScript, TypeScript, Tsx]
triggers: ["shell"]
requires: ["child_process"]
silent_in_tests: true
severity: warning
cwe: 78
message:
  en: A shell command is built from a variable, whose content can add commands of its own.
  pt-BR: Um comando de shell é montado com uma variável, cujo conteúdo pode acrescentar outros comandos.
fix:
  en: 'Pass the program and its arguments separately, without a shell: `spawn("ls", [path])`.'
  pt-BR: 'Passe o programa e os argumentos separados, sem shell: `spawn("ls", [path])`.'
built:
  into: shell
  calls:
    - {names: "{,*.}{spawn,execfile}{,sync}", with: {at: shell, is: "true"}}
fires_on:
  - |-
    import { exec } from "node:child_process";
    spawn(`ls ${path}`, { shell: true });
silent_on:
  - |-
    import { exec } from "node:child_process";
    spawn("npm", ["test"], { shell: true });
