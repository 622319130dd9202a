languages: [Python]
triggers: ["yaml.load", "yaml.load_all", "yaml.unsafe_load", "yaml.unsafe_load_all"]
silent_in_tests: true
severity: warning
cwe: 502
message:
  en: This deserialiser can build any object, so whoever writes the data can run code.
  pt-BR: Este desserializador pode criar qualquer objeto; quem escreve os dados pode executar código.
fix:
  en: Use `yaml.safe_load` instead.
  pt-BR: Use `yaml.safe_load` no lugar.
rule:
  any:
    - kind: call
      all:
        - has: {field: function, regex: '^yaml\.unsafe_load(_all)?$'}
    - kind: call
      all:
        - has: {field: function, regex: '^yaml\.load(_all)?$'}
        - has: {field: arguments, has: {regex: '^(Loader\s*=\s*)?(yaml\.)?C?(Unsafe)?Loader$'}}
    - pattern: yaml.load($DATA)
      not: {inside: {kind: module, stopBy: end, regex: 'ruamel'}}
fires_on:
  - yaml.load(text, Loader=yaml.Loader)
  - yaml.unsafe_load(text)
  - yaml.load(text)
silent_on:
  - yaml.load(text, Loader=yaml.SafeLoader)
  - |-
    from ruamel.yaml import YAML
    yaml = YAML()
    yaml.load(text)
