languages: [Python]
triggers: ["shell"]
requires: ["subprocess"]
silent_in_tests: true
severity: warning
cwe: 78
message:
  en: A shell command is built from a variable, whose content can add commands of its own.
  pt-BR: Um comando de shell é montado com uma variável, cujo conteúdo pode acrescentar outros comandos.
fix:
  en: 'Pass the program and its arguments separately, without a shell: `subprocess.run(["ls", path])`.'
  pt-BR: 'Passe o programa e os argumentos separados, sem shell: `subprocess.run(["ls", path])`.'
built:
  into: shell
  even_alone: true
  calls:
    - {names: "{,subprocess.}{run,call,check_call,check_output,popen}", at: "0[] args[]", with: {at: shell, is: "true"}}
fires_on:
  - subprocess.run(f"ls {path}", shell=True)
  - |-
    subprocess.Popen(
        command,
        shell=True,
    )
silent_on:
  - subprocess.run("ls | wc -l", shell=True)
  - subprocess.run(f"ls {path}", shell=False)
