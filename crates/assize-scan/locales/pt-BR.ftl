builtin-timeout = O tempo da varredura embutida acabou com { $count } arquivo(s) por verificar. Dê mais tempo ou revise uma mudança menor.
secret-found = Há uma credencial escrita neste arquivo: { $title }.
secret-in-name = Uma credencial faz parte do nome deste arquivo: { $title }.
secret-help = Revogue-a, pois o git guarda o histórico, e leia a nova do ambiente ou de um cofre de segredos.
conflict-leftover = Isto parece um marcador que sobrou de um conflito de merge.
flow-found = { $message } Passos, com as suas linhas: { $steps }.
flow-built = { $message } A variável é inserida na linha { $line }.
rules-gaps = As regras estruturais não puderam verificar { $count } arquivo(s). { $causes }. Para seguir sem essa verificação, liste o arquivo em `ignore` ou tolere `scanner_invalid_output` em `gate.inconclusive`.
rules-overdue = o tempo acabou
rules-too-large = tem mais de { $limit } MiB
rules-too-costly = é aninhado demais ou passa do limite de trabalho do Assize
rules-unparsed = não é possível analisar a linha { $line }, que precisa ser corrigida
rules-unread = o analisador do Assize não consegue ler o código de que uma regra precisa na linha { $line }, embora ele possa ser válido

semgrep-missing = `semgrep` não está no PATH. Instale-o (`pipx install semgrep`) ou remova-o de `quality_gates.scanners`.
semgrep-not-started = Não foi possível iniciar o `semgrep`: { $cause }. Confira se `semgrep --version` funciona.
semgrep-no-rules = O Semgrep não tem regras. Indique-as em `options.rule_packs`.
semgrep-not-staged = Não foi possível copiar os arquivos para o Semgrep: { $cause }. Confira a pasta temporária (TMPDIR) ou liste o arquivo no `exclude` do scanner.
semgrep-timeout = O tempo do Semgrep acabou. Dê mais tempo, use menos regras ou revise uma mudança menor.
semgrep-no-report = O Semgrep não gerou um relatório utilizável: { $cause }. Confira se `semgrep scan --json` funciona aqui.
semgrep-failed = O Semgrep falhou ({ $status }): { $cause }. Confira a instalação e os pacotes de regras com `semgrep scan --config PACOTE`.
semgrep-silent = ele não indicou a causa
semgrep-unplaced = O Semgrep apontou `{ $rule }` em um local que não está nos arquivos que recebeu. Confira a instalação.
semgrep-gaps = O Semgrep não verificou toda a mudança. { $causes }. Para aceitar isso, acrescente à configuração do scanner: { $entry }
gap-more = e mais { $count } arquivo(s)
gap-unparsed = o Semgrep não consegue analisá-lo na linha { $line }
gap-timeout = o tempo do Semgrep acabou neste arquivo
gap-failed = o Semgrep falhou neste arquivo ({ $cause })
gap-skipped = o Semgrep o ignorou ({ $cause })
gap-unlisted = o Semgrep não o verificou

check-silent = ele não indicou a causa
check-more = e mais { $count }
check-did-not-run = O scanner `{ $name }` não pôde ser executado ({ $status }): { $cause }. Confira o seu `options.command` e se o que ele precisa está instalado.
check-fails-now = `{ $name }` passava na base e agora falha ({ $status }):
check-fails = `{ $name }` falha nos arquivos novos ({ $status }):
check-tests-fail = `{ $name }` tem { $count ->
        [1] um teste com falha
       *[other] { $count } testes com falha
    } que a base não tem:
check-fails-on-both = O scanner `{ $name }` também falha na base, sem nada para comparar: { $cause }. Corrija isso na base ou instale o que ele precisa.
check-fails-on-new-files = O scanner `{ $name }` falha, e a base não tem nenhum dos seus arquivos para comparar: { $cause }. Execute o comando manualmente para ver mais.
check-fails-otherwise = O scanner `{ $name }` também falha na base, mas de outro modo: { $cause }. Corrija isso ou a base.
check-stops-early = O scanner `{ $name }` para antes do fim e pode não ter verificado a mudança: { $cause }. Corrija isso ou faça o comando continuar após um erro.
check-no-base = O scanner `{ $name }` não terminou na base, então o que ele aponta agora pode ser antigo ou novo: { $cause }. Corrija o que ele aponta ou a base.
check-step = o que vem depois de `{ $step }` não é executado se isso falhar, e cada etapa poderia ser um scanner próprio
check-skipped-step = Uma etapa do scanner `{ $name }` não pôde ser executada: { $cause }. Instale o que ela precisa. A cópia em que ela roda não tem `.git`, então use `{"{"}files{"}"}` para indicar os arquivos alterados.
check-rewrites = O scanner `{ $name }` reescreveu { $path }, então o que ele aponta não se refere ao código em revisão. Faça o comando apenas relatar, como com `--no-fix` ou `--check`.
check-only-once = Uma segunda execução não repetiu isto, então pode ser intermitente.
check-unsteady = O scanner `{ $name }` falhou duas vezes na mudança, mas não do mesmo modo. Na segunda vez: { $cause }. Revise de novo ou corrija os testes intermitentes.
check-uninstalled = O scanner `{ $name }` tem um erro novo, mas a mudança altera { $list }, e a árvore de trabalho tem outra versão desse arquivo. Então pode ser que apenas falte uma dependência aqui: { $cause }. Faça checkout da mudança, instale as suas dependências e revise de novo.
check-gaps = O scanner `{ $name }` não verificou toda a mudança. { $causes }. Corrija isso ou aceite acrescentando à configuração do scanner: { $entry }
check-new-suppression = Uma supressão só vale se a base já a tiver. Corrija o código ou aceite este achado com uma dispensa ou uma exceção.

sarif-no-report = O scanner `{ $name }` não gerou um relatório utilizável: { $cause }. O comando deve imprimir SARIF 2.1.0, e nada mais, na saída padrão.
sarif-empty = ele não imprimiu nada
sarif-no-runs = `runs` está vazio
sarif-no-results = uma execução não tem a lista `results`
sarif-exit = O scanner `{ $name }` falhou ({ $status }): { $cause }. Se ele termina assim após uma varredura completa, acrescente o código a `options.ok_exit_codes`.
sarif-failed = O scanner `{ $name }` não terminou: { $cause }. Execute o comando manualmente para ver mais.
sarif-unplaced = O scanner `{ $name }` apontou um erro sem local na árvore revisada: { $cause }. Corrija isso ou desative a regra no comando.
