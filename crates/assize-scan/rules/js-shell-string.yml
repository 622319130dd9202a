languages: [JavaScript, TypeScript, Tsx]
triggers: ["exec", "execSync", "execAsync"]
requires: ["child_process"]
silent_in_tests: true
severity: warning
cwe: 78
message:
  en: A shell command is built from a variable, whose content can add commands of its own.
  pt-BR: Um comando de shell é montado com uma variável, cujo conteúdo pode acrescentar outros comandos.
fix:
  en: 'Pass the program and its arguments separately, without a shell: `execFile("ls", [path])`.'
  pt-BR: 'Passe o programa e os argumentos separados, sem shell: `execFile("ls", [path])`.'
built:
  into: shell
  calls:
    - {names: "{,child_process.,childprocess.,cp.}exec{,sync,async}"}
fires_on:
  - |-
    import { exec } from "node:child_process";
    exec(`ls ${path}`);
  - require("child_process").execSync("ls " + path);
silent_on:
  - |-
    import { exec } from "node:child_process";
    exec("ls -l");
  - |-
    import { exec } from "node:child_process";
    pattern.exec("a" + text);
