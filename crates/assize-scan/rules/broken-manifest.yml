# Matched in src/manifests.rs.
severity: error
message:
  en: This manifest does not parse here, so neither the tool that reads it nor the rules that check it can.
  pt-BR: Este manifesto não é analisável aqui, então nem a ferramenta que o lê nem as regras que o verificam conseguem lê-lo.
fix:
  en: Mend the syntax. If the file is a template, turn this rule off for its path.
  pt-BR: Corrija a sintaxe. Se o arquivo for um modelo, desligue esta regra para o caminho dele.
fires_on:
  - |-
    --- package.json
    -{"name": "shop"}
    +{"name": "shop",}
silent_on:
  - |-
    --- tsconfig.json
    -{"files": []}
    +{"files": [], /* none yet */}
