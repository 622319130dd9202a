languages: [Python]
triggers: ["weights_only", "allow_pickle"]
silent_in_tests: true
severity: warning
cwe: 502
message:
  en: This deserialiser can build any object, so whoever writes the data can run code.
  pt-BR: Este desserializador pode criar qualquer objeto; quem escreve os dados pode executar código.
fix:
  en: 'Leave pickled objects off: `weights_only=True`, `allow_pickle=False`.'
  pt-BR: 'Deixe os objetos em pickle desligados: `weights_only=True`, `allow_pickle=False`.'
rule:
  kind: call
  all:
    - has: {field: function, regex: '^(torch|np|numpy)\.load$'}
    - has: {field: arguments, has: {regex: '^(weights_only\s*=\s*False|allow_pickle\s*=\s*True)$'}}
fires_on:
  - torch.load(path, weights_only=False)
  - np.load(path, allow_pickle=True)
silent_on:
  - torch.load(path, weights_only=True)
