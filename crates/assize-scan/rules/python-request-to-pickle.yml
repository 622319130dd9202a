languages: [Python]
triggers: ["pickle.load", "pickle.loads", "cPickle.load", "cPickle.loads", "dill.load", "dill.loads", "marshal.load", "marshal.loads", "jsonpickle.decode"]
requires: ["request."]
silent_in_tests: true
severity: error
cwe: 502
message:
  en: Data from the request is unpickled, which lets its sender run code.
  pt-BR: Dados da requisição passam pelo pickle, o que permite ao remetente executar código.
fix:
  en: Use a data-only format such as JSON for anything that others can write.
  pt-BR: Use um formato só de dados, como JSON, para tudo o que terceiros possam escrever.
rule:
  kind: call
  all:
    - has: {field: function, regex: '^((c?[pP]ickle|_pickle|dill|marshal)\.loads?|jsonpickle\.decode)$'}
    - has: {field: arguments, has: {nthChild: 1, any: [{matches: from-request}, {kind: call, regex: '^(base64\.)?[[:word:]]*b64decode\(', has: {field: arguments, has: {matches: from-request}}}]}}
fires_on:
  - pickle.loads(request.data)
  - pickle.loads(base64.b64decode(request.cookies["cart"]))
silent_on:
  - pickle.loads(cache.get(request.args["key"]))
