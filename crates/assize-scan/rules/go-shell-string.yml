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
built:
  into: shell
  calls:
    - {names: "{,os.}exec.command{,context}", at: argv, needs: [joined]}
fires_on:
  - func f() { exec.Command("sh", "-c", "ls "+path) }
  - func f() { exec.CommandContext(ctx, "bash", "-c", fmt.Sprintf("ls %s", path)) }
silent_on:
  - func f() { exec.Command("ls", "-c", "a"+path) }
  - func f() { exec.Command("sh", "-c", "ls | wc -l") }
