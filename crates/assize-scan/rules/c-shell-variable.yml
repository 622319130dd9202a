languages: [C, Cpp]
triggers: ["system(", "popen("]
silent_in_tests: true
severity: warning
cwe: 78
message:
  en: A shell command is built from a variable, whose content can add commands of its own.
  pt-BR: Um comando de shell é montado com uma variável, cujo conteúdo pode acrescentar outros comandos.
fix:
  en: 'Pass the program and its arguments separately, without a shell: `execvp(argv[0], argv)`.'
  pt-BR: 'Passe o programa e os argumentos separados, sem shell: `execvp(argv[0], argv)`.'
rule:
  kind: call_expression
  all:
    - has: {field: function, regex: '^(std::)?(system|popen)$'}
    - has: {field: arguments, has: {nthChild: 1, any: [{kind: identifier}, {kind: subscript_expression}, {kind: call_expression}], regex: '^[a-z(]'}}
fires_on:
  - void f(void) { system(command); }
silent_on:
  - void f(void) { system("clear"); }
