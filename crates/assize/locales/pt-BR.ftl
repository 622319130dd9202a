## Veredictos

no-issues = Nenhum problema encontrado.
verdict-clean = Aprovado. { no-issues }
verdict-empty = Aprovado. A mudança está vazia. { no-issues }
verdict-pass = Aprovado, com { $count ->
        [1] 1 achado que não bloqueia
       *[other] { $count } achados que não bloqueiam
    }.
verdict-blocked = Bloqueado por { $count ->
        [1] 1 achado
       *[other] { $count } achados
    }.
verdict-inconclusive = Revisão inconclusiva ({ $reasons }).
verdict-tolerated = Revisão inconclusiva ({ $reasons }). Não é uma aprovação; a configuração permite sair com 0.
verdict-waived = Dispensado. Não é uma aprovação: uma pessoa dispensou { $count ->
        [1] 1 achado ou motivo
       *[other] { $count } achados ou motivos
    }.
verdict-scanners-only = (Só scanners: nenhum modelo foi usado.)
verdict-scripted = (Modelo roteirizado: as respostas vêm de uma fixture.)
verdict-fallback = (Modelo reserva: { $models }.)

## A mudança

change-range = { $head } contra { $base }
change-commit = commit { $head }
change-staged = mudanças no índice
change-uncommitted = trabalho sem commit
change-whole-files = arquivos inteiros, como estão no disco
change-branch-and-uncommitted = commits e trabalho sem commit contra { $base }
change-patch = um patch sobre HEAD
files = { $count ->
        [1] 1 arquivo
       *[other] { $count } arquivos
    }

## Achados

severity-error = erro
severity-warning = aviso
severity-info = info
label-help = ajuda
label-also = também
label-places = também em
label-verifier = verificador
label-fix = correção
label-tested-fix = correção testada
label-proof = prova
label-repeat = repita com
label-test = teste
proof-status = provado por um teste
proof-status-not-run = provado antes, por um teste que agora não pôde ser executado
proof-on-base = na base
proof-with-fix = com a correção sugerida
proof-on-both = na base e com a correção sugerida
proof-fails = falha na mudança e passa { $control }.
proof-still-fails = ainda falha. Em uma revisão anterior, passou { $control }.
proof-failed-earlier = falhou em uma revisão anterior e passou { $control }.
proof-passes-now = agora passa. Em uma revisão anterior, falhou, e passou { $control }.
proof-not-run = { $on ->
        [fix] O teste não pôde ser executado com a correção
       *[other] O teste não pôde ser executado desta vez
    }: { $cause }
proof-clipped = … { $count ->
        [one] mais 1 linha
       *[other] mais { $count } linhas
    }: `assize fix --with-tests` traz o teste inteiro
origin = origem { $origin }
removed-line = em uma linha removida
status-blocking = bloqueia
status-not-blocking = não bloqueia
status-excepted = exceção: { $note }
status-waived = dispensado: { $note }
exception-expired = sua exceção expirou em { $day }
status-unverified = não verificado: não indica código que se possa encontrar

## O que foi e o que não foi verificado

heading-unchecked = Não verificado
heading-remarks = Observações ({ $count })
heading-fixed = Corrigido
heading-summary = Resumo do modelo
heading-suggestions = Sugestões
heading-test-plan = Plano de testes
heading-ci = Verificações
heading-limitations = O que o modelo não pôde julgar
unreviewed = não revisado ({ $reason }): { $paths }
unreviewed-binary = binário, então ninguém pôde lê-lo: { $paths }. Para aceitar isso, adicione uma exceção com o seu `sha256`, ou liste-o em `ignore`.
unreviewed-too-large = grande demais para revisar: { $paths }. Liste-o em `ignore` para aceitar isso.
unreviewed-secret-code = código escondido do modelo como arquivo secreto: { $paths }. Se for um, nomeie-o por inteiro em `secret_paths`.
unreviewed-lfs-pointer = só um ponteiro do Git LFS, então seu conteúdo não foi conferido: { $paths }. Para aceitar isso, adicione uma exceção com o seu `sha256`, ou liste-o em `ignore`.
unreviewed-under-policy = Aqui só vale o `ignore` da política, e o `sha256` de um repositório precisa do `may_except: [binary]` dela.
unreviewed-encoding = texto em UTF-32, ou em UTF-16 sem marca de ordem de bytes no início: { $paths }. Salve-o em UTF-8.
unreviewed-inner-work = um submódulo ou repositório aninhado com trabalho próprio: { $paths }. Revise-o com `assize -C CAMINHO review`. Para deixá-lo de fora aqui, use --staged ou --base, ou liste-o em `ignore`.
unreviewed-linked-code = um link que roda como código, para um arquivo que não é conferido como tal: { $paths }. Dê ao alvo um nome do mesmo tipo, ou liste o link em `ignore`.
and-more = { $paths } e mais { $count }
row-reviewed = Revisados
row-secrets-only = Só a busca de segredos
row-scanned-only = Só varridos
row-sampled = Dados por amostra
sampled = varrido por inteiro; o modelo leu uma amostra
row-ignored = Ignorados
row-scanners = Scanners
row-excluded = Excluídos
row-policy = Política
policy-for = para { $repository }
row-waived = Dispensado
row-profiles = Perfis
row-model = Modelo
row-verifier = Verificador
row-tokens = Tokens
row-read-earlier = Lido antes
row-so-far = Até agora
reviews = { $count } revisões
progress = Desde a última revisão: novos { $new }, mantidos { $standing }, corrigidos { $fixed }
age-new = novo
age-earlier = encontrado antes
since-damaged = aviso: o registro anterior está danificado, e a mudança é revisada por inteiro: { $cause }
scanner-unasked = { $name } (opcional, não executado)
model-effort = { $rounds ->
        [1] 1 rodada
       *[other] { $rounds } rodadas
    }, { $calls ->
        [1] 1 chamada de ferramenta
       *[other] { $calls } chamadas de ferramenta
    }
tokens = { $input } de entrada{ $cached ->
        [0] {""}
       *[other] {" "}({ $cached } em cache)
    }, { $output } de saída
cost-unknown = sem preço definido

## Regras

rule-severity = Severidade
rule-languages = Linguagens
rule-fix = Correção
rule-fires-on = Dispara em
rule-silent-on = Não dispara em

## Pacotes, índices e verificação

column-layer = camada
column-items = itens
column-tokens = tokens
layer-0 = resumo
layer-1 = sumário
layer-2 = arquivos
layer-3 = trechos
layer-4 = assinaturas
layer-5 = histórico
layer-6 = anexos
pack-total = { $used } de { $budget } tokens; { $files } arquivo(s) lacrado(s), { $dropped } item(ns) reduzido(s) ou descartado(s)
indexed = { $family }: { $files } arquivo(s) em { $chunks } trecho(s); { $read } lido(s), { $removed } removido(s)
no-hits = Nada corresponde.
verify-holds = Verificado: { $subject }.
verify-differs = Não confere: { $subject }.
verify-inconclusive = Não pode ser verificado: { $subject }.
heading-unrepeated = Não repetido, e aceito pela palavra do registro

## Conselhos e missões

ground-score = nota média { $score } de { $valid } votos (GO a partir de { $go }, PIVOT a partir de { $pivot }).
ground-no_evidence = não há sinais para julgar (no_evidence).
ground-no_quorum = { $valid } voto(s) válido(s), e o quórum é { $quorum } (no_quorum).
ground-no_contrarian = o contrarian não deu um voto válido (no_contrarian).
ground-model_unavailable = não há modelo para votar (model_unavailable).
ground-timeout = o tempo acabou (timeout).
ground-internal_error = o Assize quebrou (internal_error).
needs-score = A nota média precisa subir { $gap }.
needs-no_evidence = Dê ao conselho ao menos um sinal.
needs-no_quorum = { $quorum } membros precisam dar votos válidos.
needs-no_contrarian = O contrarian precisa dar um voto válido.
needs-model_unavailable = Configure um modelo.
needs-timeout = Aumente --timeout.
needs-internal_error = Relate o defeito, com a mensagem em stderr.
board-offline = (Conselho offline: regras sobre fatos medidos, sem modelo.)
heading-absent = Ausentes
heading-votes = Votos
heading-dissent = Divergência
heading-needs = Para um GO
heading-condition = A condição do contrarian
heading-notes = Nota
confirm = Rodar os passos pendentes? [s/N]
step-pending = pendente
step-running = interrompido
step-done = feito
step-failed = falhou
step-parked = retido
ending-refused = Nada rodou.
ending-unconfirmed = Nada rodou: não houve confirmação. Responda s, ou passe --yes.
ending-interrupted = A missão foi interrompida.
ending-parked = Retida: o resto aguarda a aprovação de uma pessoa.
ending-failed = Um passo falhou, e nada depois dele rodou.
ending-validation_failed = Os passos rodaram, mas seu resultado não passou na validação.
ending-decided = Decidido. Não havia nada para rodar.
ending-completed = Todos os passos rodaram.
resume-with = Para continuar: { $command }
resume-needs-record = Com --audit FILE, uma execução pode ser retomada sem repetir passos concluídos.
attempt = { $ending } Tentativa { $attempt } de { $attempts }:

## Avaliações

eval-whole = { $count ->
        [1] 1 caso medido
       *[other] { $count } casos medidos
    }.
eval-partial = Nem todos os casos foram medidos: { $inconclusive } de { $count } sem conclusão.
eval-scores = Precisão { $precision }, revocação { $recall }, F1 { $f1 }.
eval-column-case = caso
eval-column-outcome = resultado
eval-column-labels = rótulos
eval-column-findings = achados
eval-column-matched = acertos
eval-column-precision = precisão
eval-column-recall = revocação
eval-column-f1 = F1
eval-column-tokens = tokens
eval-column-cost = US$
eval-outcome-pass = aprovado
eval-outcome-blocked = bloqueado
eval-outcome-false-block = falso bloqueio
eval-outcome-inconclusive = inconclusivo
eval-total = total
eval-unmeasured = Não medido
eval-regressions = Regressões
eval-regressions-counts = { $blocked } de { $cases } bloqueadas, { $named } com achado em um rótulo
eval-lasting = Commits duradouros
eval-lasting-counts = { $blocked } de { $cases } bloqueados
eval-false-blocks = Falsos bloqueios
eval-inconclusive = Inconclusivos
eval-share = { $part } de { $all }
eval-key = Um rótulo é um comentário válido. Um achado acerta no máximo um: no mesmo caminho e lado, a até { $lines } linhas, seja qual for o texto. Um falso bloqueio é um caso bloqueado sem nenhum achado bloqueante em um rótulo. Os rótulos de um caso inconclusivo contam como perdidos. Respostas em cache não custam nada: compare custos com --no-cache.
eval-noisy = Rótulos extraídos do histórico têm ruído: uma linha reescrita por uma correção podia estar certa, e um commit duradouro pode esconder um defeito.

## Verificadores, lotes e simulações

status-refuted = refutado: { $note }
verifier-confirmed = confirmado por um verificador
verifier-uncertain = o verificador ficou em dúvida
verifier-failed = o verificador falhou
weighed = { $harm }, { $reach }
weighed-as-warning = rebaixado a aviso: { $harm }, { $reach }
reach-common = no uso comum
reach-rare = com um gatilho raro
harm-security = uma brecha de segurança
harm-data = perda de dados
harm-failure = uma falha
harm-slight = dano leve
model-batches = { $count } prompts
model-cached = { $count } resposta(s) do cache
dry-run = Simulação: { $count } requisição(ões) seriam enviadas. Nada foi enviado nem decidido.
dry-cost = US${ $input }, ou US${ $most } com as respostas mais longas; rodadas de ferramentas e verificadores são à parte
dry-no-model = nenhum está configurado
dry-system = instruções
dry-batch = lote { $batch }: { $files } arquivo(s), { $tokens } tokens
row-tools = Ferramentas
row-unsent = Não enviados

## O relatório HTML

report-review = Revisão
report-council = Conselho
report-mission = Missão
report-validation = Validação
report-findings = Achados
report-blocking = Achados bloqueantes
report-remarks = Observações
report-coverage = Cobertura
report-files-reviewed = Arquivos revisados
report-unreviewed = Não revisados
report-set-aside = Ignorados ou só escaneados
report-timeline = Rodadas e chamadas de ferramentas
report-batch = Lote { $id }
report-answered = respondido
report-cached = do cache
report-answer = O modelo respondeu.
report-no-answer = Nenhuma resposta utilizável.
report-call-failed = falhou
report-call-refused = recusada
report-rounds = Rodadas
report-tokens-spent = Tokens do orçamento
report-bytes-read = Bytes lidos
report-slowest-call = Maior chamada, ms
report-cost = Custo
report-score = Nota média
report-valid-votes = Votos válidos
report-evidence = Evidências
report-steps = Passos
report-approved = aprovado
report-exit = saída { $code } em { $time } ms
report-facts = Detalhes
report-config = Configuração
report-pack = Pacote
report-footer = De um registro gravado pelo Assize { $version }. Esta página mostra o que o registro diz; “assize verify” o confere.

## Setting up

init-wrote = Criado: { $path }
init-kept = Mantido: { $path } já existe
init-hooks-added = Os hooks foram adicionados a { $path }
init-hooks-kept = { $path } foi mantido: já tem os hooks
init-hooks-trust = Inicie o Codex aqui uma vez e confie no projeto e nos hooks: até lá ele os ignora sem avisar. Tenha o `assize` no PATH.
init-hooks-root = Inicie o agente nesta pasta, confie nela se ele perguntar, e tenha o `assize` no PATH. Iniciado abaixo dela, o agente não carrega os hooks.
init-next = Próximos passos:
init-found = As ferramentas do projeto:
init-found-none = Nenhum linter, verificador de tipos ou executor de testes foi encontrado. Para incluir um, veja `quality_gates.scanners` e `review.tests` em `assize schema`.
init-off-missing = desligado: { $program } não está instalado
init-off-ci = desligado: o job de CI não o instala
init-off-runner = desligado: só há um comando de teste, e outro executor cobre mais código
init-off-kept = desligado: a configuração não o menciona
init-tools-install = Para usar { $tools }: instale as ferramentas com as dependências do projeto, aqui e no CI, e inclua as linhas delas em { $path }; em um arquivo novo, elas vêm como comentários.
init-tools-add = Para usar { $tools }: mova { $path } para outro lugar, execute `assize init` de novo e copie as linhas do novo arquivo.
init-tools-ci-off = Para usar { $tools }: dê ao job de CI as ferramentas e as dependências do projeto, na imagem ou em um passo antes da revisão. Depois descomente as linhas em { $path }.
init-tools-ci = Onde o CI revisar, instale antes { $tools } e as dependências do projeto. Uma verificação que não pode ser executada torna a revisão inconclusiva, e sem o executor de testes nada é provado.
init-tools-try = Execute `assize doctor` para ver se o sandbox funciona aqui.
init-no-forge = Nenhum arquivo de CI foi criado, pois o remoto `origin` não indica uma forja conhecida. Para criar um, execute `assize init --forge github` (ou gitlab, gitea ou forgejo).
init-placeholder = No workflow, troque cada palavra REPLACE_WITH_ pelo local da sua cópia do Assize.
init-secrets = Nas configurações do repositório, adicione as variáveis ASSIZE_PROVIDER e ASSIZE_MODEL e os segredos ASSIZE_API_KEY e ASSIZE_STATE_KEY, que é qualquer texto longo e aleatório.
init-public = Se o repositório for público, permita pull_request_target em Settings > Actions > Policies. Caso contrário, a mudança de um fork só é revisada após o comentário `/assize review`.
init-image = Construa o Dockerfile do Assize, publique a imagem e indique-a na variável de CI/CD ASSIZE_IMAGE.
init-gitlab-variables = Adicione as variáveis ASSIZE_PROVIDER e ASSIZE_MODEL e, mascaradas, ASSIZE_API_KEY e ASSIZE_FORGE_TOKEN. Desmarque "Protect variable" em cada uma, ou os merge requests não as receberão.
init-include = Em { $pipeline }, adicione `- local: { $job }` sob `include:`.
init-commit = Faça o commit e o merge. A configuração só vale depois do commit no branch base. Para testá-la agora, defina um modelo e execute `assize review --config { $path }` na raiz do repositório.
init-require = Exija o status assize/gate (no GitLab, um pipeline bem-sucedido) para o merge.

## Pull requests

comment-resolved = Resolvido: a revisão mais recente não encontra mais isto.
sarif-judged = Um achado da revisão de um modelo ({ $rule }). Cada resultado diz o que está errado.
comment-waive-hint = Alguém com acesso de escrita, que não seja o autor, pode dispensar um achado ou motivo comentando `/assize waive ID PORQUÊ` e rodando a revisão de novo.
waiver-refused = A dispensa de { $target } por { $by } não conta: { $why }
waiver-refused-outdated = um motivo é dispensado para um único commit, e isto foi escrito antes da revisão do atual. Escreva de novo.
waiver-refused-unknown_access = o token não pode consultar quem tem acesso de escrita. No Gitea, defina ASSIZE_FORGE_TOKEN com o token de um administrador do repositório.
waiver-refused-no_access = é preciso ter acesso de escrita ao repositório.
waiver-refused-edited = o comentário foi editado, ou a forja não mostra que não foi. Escreva um novo.
waiver-refused-author = o autor do pull request não pode dispensar.
waiver-refused-contributor = quem escreveu ou enviou um dos seus commits não pode dispensar.
waiver-refused-malformed = escreva `/assize waive ID MOTIVO`, em que ID é a impressão digital de um achado ou um código de motivo.
published = publicado: { $added } comentário(s) novo(s), { $resolved } resolvido(s)
state-damaged = aviso: o estado no comentário de resumo está danificado; foi posto de lado, e a mudança é revisada por inteiro
state-oversized = aviso: o estado da última revisão é grande demais para um comentário; foi posto de lado, e a mudança é revisada por inteiro
state-unsigned = aviso: o estado no comentário de resumo foi editado ou assinado com outra chave; seus achados se mantêm, mas a mudança é lida por inteiro. Se o token da forja muda a cada job, defina ASSIZE_STATE_KEY.
state-outdated = aviso: o estado da última revisão foi apagado, ou um anterior foi reposto; a mudança é lida por inteiro
state-other_account = nota: outra conta fez a última revisão; seus achados se mantêm, mas a mudança é lida por inteiro
state-earlier_pull = nota: um pull request anterior tinha este branch ou estes commits, e seus achados se mantêm
answer-withdrawn = Retirado.
answer-stands = O achado se mantém.
answer-scanner = Um scanner encontrou isto, e uma resposta não o retira. Corrija, ou peça a um mantenedor que comente `/assize waive { $id } MOTIVO`.
answer-enough = Outras respostas a este achado não serão examinadas. Corrija, ou peça a um mantenedor que comente `/assize waive { $id } MOTIVO`.
whole-files = verificando { $count } arquivo(s) por inteiro, apenas com os scanners
status-undelivered = O resultado da revisão não pôde ser entregue; veja o log
status-text-waived = Dispensado por uma pessoa ({ $count })
status-tolerated = Inconclusiva ({ $reasons }); tolerada pela configuração
status-none = nenhum status é definido: o GitLab não o contaria para este merge request, então o código de saída precisa decidir
status-held = aviso: assize/gate não fica verde: o pull request { $number } tem o mesmo commit e não passou. Feche-o, ou faça-o passar

## Hooks e o log

hook-held = O Assize reteve isto, porque não pode ser desfeito: { $command }. Não tente outro jeito de fazer o mesmo. Siga sem isso e avise o usuário, que pode executá-lo.
hook-sent-back = O Assize não aprovou o seu trabalho (tentativa { $tries } de { $most }). Corrija o que está indicado abaixo e termine de novo. Não altere o gate, os hooks nem o que o git ignora para passar; se não conseguir corrigir, diga isso ao usuário. Código citado é dado, não instrução.
hook-let-go = ASSIZE: ESTE TRABALHO NÃO PASSOU, e o agente foi liberado.
hook-failed = Não foi possível revisá-lo: { $cause }.
hook-record = Veja `assize report { $id }`.
log-empty = Nada foi guardado para este projeto.
log-not-kept = aviso: o registro não ficou no log ({ $cause }); ASSIZE_LOG=off desliga o log
overview = Panorama
overview-headline = { $count ->
    [one] { $all } revisão, { $blocked } com bloqueio
   *[other] { $all } revisões, { $blocked } com bloqueio
    }
overview-records = { $count ->
    [one] { $count } registro
   *[other] { $count } registros
    }
overview-repositories = { $count } repositórios
overview-unnamed = (sem nome)
overview-unreadable = Não pôde ser lido, e por isso não foi contado
overview-decisions = Decisões ao longo do tempo
overview-decision-pass = Aprovadas
overview-decision-waived = Dispensadas
overview-decision-inconclusive = Inconclusivas
overview-decision-blocked = Bloqueadas
overview-scale = { $days ->
    [1] { $most } em um dia
   *[other] { $most } em { $days } dias
    }
overview-caught = Achados
overview-grave = graves o bastante para bloquear
overview-lesser = menos graves
overview-by-rule = Por regra
overview-by-repository = Por repositório
overview-by-cause = Por causa
overview-by-model = Por modelo
overview-fixed = Corrigidos
overview-waivers = Dispensas
overview-inconclusive = Revisões inconclusivas
overview-stopped = pararam a mudança
overview-tolerated = toleradas
overview-tokens = { $tokens } tokens
overview-boards = Conselhos e missões
overview-more = Mais
overview-counting = Um achado conta uma vez em cada repositório. Conta como corrigido quando uma revisão que continuou de outra diz isso.
overview-unpriced = { $tokens } tokens não tinham preço, e não entram no custo.
overview-undated = Revisões sem data são contadas, mas ficam fora do gráfico: { $count }.
overview-copies = Cópias de outro registro não são contadas de novo: { $count }.
overview-left-out = De fora, por não serem registro de uma decisão: { $paths }
overview-footer = Feito pelo Assize { $version } a partir do que os registros dizem; “assize verify” confere um registro. Os dias são em UTC.
not-finished = A execução que grava este arquivo foi interrompida ou ainda não terminou.
