languages: [Python]
triggers: ["os.system", "os.popen", "getoutput", "getstatusoutput", "shell"]
requires: ["request."]
silent_in_tests: true
severity: error
cwe: 78
message:
  en: Data from the request goes straight into a shell command.
  pt-BR: Dados da requisição vão direto para um comando de shell.
fix:
  en: 'Pass the program and its arguments separately, without a shell: `subprocess.run(["ping", "--", host])`.'
  pt-BR: 'Passe o programa e os argumentos separados, sem shell: `subprocess.run(["ping", "--", host])`.'
rule:
  any:
    - kind: call
      all:
        - has: {field: function, regex: '^(os\.(system|popen)|subprocess\.get(status)?output)$'}
        - has: {field: arguments, has: {nthChild: 1, matches: from-request}}
    - kind: call
      all:
        - has: {field: function, regex: '^(subprocess\.)?(run|call|check_call|check_output|Popen)$'}
        - has: {field: arguments, has: {regex: '^shell\s*=\s*True$'}}
        - has: {field: arguments, has: {nthChild: 1, matches: from-request}}
fires_on:
  - os.system("ping " + request.args["host"])
  - subprocess.run(request.form.get("command"), shell=True)
silent_on:
  - os.system("ping " + shlex.quote(request.args["host"]))
  - os.system(COMMANDS[request.args["name"]])
  - subprocess.run(["ping", request.args["host"]], shell=False)
