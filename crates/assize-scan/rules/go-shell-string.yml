languages: [Go]
triggers: ["exec.Command", "exec.CommandContext"]
silent_in_tests: true
severity: warning
cwe: 78
message:
  en: A shell command is built from a variable, whose content can add commands of its own.
  pt-BR: Um comando de shell é montado com uma variável, cujo conteúdo pode acrescentar outros comandos.
fix:
  en: 'Pass the program and its arguments separately, without a shell: `exec.Command("ls", path)`.'
  pt-BR: 'Passe o programa e os argumentos separados, sem shell: `exec.Command("ls", path)`.'
rule:
  kind: call_expression
  all:
    - has: {field: function, regex: '^exec\.Command(Context)?$'}
    - has: {field: arguments, has: {regex: '^"(/usr)?(/bin/)?(ba|z)?sh"$'}}
    - has: {field: arguments, has: {matches: built-string, follows: {regex: '^"-c"$', stopBy: {not: {regex: '^,$'}}}}}
fires_on:
  - func f() { exec.Command("sh", "-c", "ls "+path) }
  - func f() { exec.CommandContext(ctx, "bash", "-c", fmt.Sprintf("ls %s", path)) }
silent_on:
  - func f() { exec.Command("ls", "-c", "a"+path) }
  - func f() { exec.Command("sh", "-c", "ls | wc -l") }
