# Matched in src/builtin/script_injection.rs.
severity: error
cwe: 94
message:
  en: Text that an outsider can write is pasted into this workflow script, where it runs as code.
  pt-BR: Um texto que terceiros podem escrever é colado neste script do workflow, onde roda como código.
fix:
  en: 'Put the expression under `env:`, and read the variable in the script as `"$NAME"`, not as `${{ env.NAME }}`.'
  pt-BR: 'Ponha a expressão em `env:` e leia a variável no script como `"$NOME"`, não como `${{ env.NOME }}`.'
fires_on:
  - |-
    jobs:
      greet:
        steps:
          - run: echo "${{ github.event.issue.title }}"
  - |-
    jobs:
      greet:
        steps:
          - uses: actions/github-script@v7
            with:
              script: |
                const body = `${{ github.event.comment.body || 'none' }}`
  - |-
    jobs:
      greet:
        env:
          BODY: ${{ github.event['pull_request']['body'] }}
        steps:
          - {name: greet, run: "echo ${{ env.BODY }}"}
silent_on:
  - |-
    jobs:
      greet:
        steps:
          - run: echo "$TITLE"
            env:
              TITLE: ${{ github.event.issue.title }}
  - |-
    jobs:
      greet:
        steps:
          - run: echo ${{ github.event.issue.number }} ${{ contains(github.event.issue.title, 'bug') }}
          # run: echo ${{ github.event.issue.title }}
