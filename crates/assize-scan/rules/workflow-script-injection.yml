# Matched in src/builtin/script_injection.rs.
severity: error
cwe: 94
message:
  en: Text that an outsider can write is pasted into this workflow script, where it runs as code.
  pt-BR: Um texto que terceiros podem escrever é colado neste script do workflow, onde roda como código.
fix:
  en: Put the expression under `env:` and read the variable in the script, in quotes.
  pt-BR: Ponha a expressão em `env:` e leia a variável no script, entre aspas.
fires_on:
  - |-
    steps:
      - run: echo "${{ github.event.issue.title }}"
  - |-
    steps:
    - uses: actions/github-script@v7
      with:
        script: |
          const body = `${{ github.event.comment.body || 'none' }}`
  - |-
    steps:
      - {name: greet, run: "echo ${{ github.event['pull_request']['body'] }}"}
silent_on:
  - |-
    steps:
      - run: echo "$TITLE"
        env:
          TITLE: ${{ github.event.issue.title }}
  - |-
    steps:
      - run: echo ${{ github.event.issue.number }} ${{ contains(github.event.issue.title, 'bug') }}
      # run: echo ${{ github.event.issue.title }}
