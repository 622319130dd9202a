## Por que um membro não deu um voto válido

answer-unusable = a resposta do modelo continuou inutilizável após o pedido de correção: { $fault }
model-required = um modelo é exigido e nenhum está configurado; defina ASSIZE_MODEL com ASSIZE_PROVIDER ou ASSIZE_BASE_URL
model-withheld = { $variable } está definida mas vazia, como no pull request de um fork, então não há modelo
member-timed-out = timeout: nenhum voto dentro do timeout_seconds do conselho ({ $seconds })
no-weight = seu peso × confiança é 0
vote-withdrawn = sua primeira resposta pode ter sido contra, não deu nota e foi corrigida para um voto a favor
offline-abstains = abstém-se: o conselho offline só pontua fatos medidos por código, e isto é texto livre

## Notas e avisos

no-room-for-context = aviso: { $member } não tem espaço para o pacote de contexto e vota sem ele
one-model = Todos os membros são { $model }, então seus erros tendem a coincidir. Dê-lhes modelos diferentes com --board.
context-stale = O pacote { $pack } está desatualizado: { $count } dos seus arquivos diferem no disco ({ $what }).

## Sinais sobre uma mudança

signal-change = A mudança toca { $files } arquivo(s), acrescentando { $added } linha(s) e removendo { $removed }.
signal-unshown = Os diffs de { $count } arquivo(s) são longos demais para mostrar aqui, entre eles { $paths }.

## Fatos medidos

measured = Medido: { $fact }
fact-goal-holds = O objetivo fala de como o sucesso é verificado.
fact-goal-fails = O objetivo não diz como o sucesso é conferido.
fact-goal-mend = Dê ao objetivo critérios de aceitação que um comando possa conferir.
fact-written-holds = O plano está escrito.
fact-written-fails = O plano está vazio, é curto demais ou tem lacunas.
fact-written-mend = Escreva os passos do plano.
fact-verifies-holds = O plano indica uma verificação do seu trabalho.
fact-verifies-fails = O plano nunca verifica o seu trabalho com algo que possa falhar.
fact-verifies-mend = Acrescente um passo que falhe quando o objetivo não for cumprido.
fact-reversible-holds = Nenhum destes comandos é de um tipo sabidamente irreversível.
fact-reversible-fails = Isto é irreversível, e o que o executaria fica retido até que uma pessoa aprove: { $what }.
fact-pinned-holds = Nenhum destes comandos baixa claramente algo sem versão fixa.
fact-pinned-fails = Algo é baixado sem versão fixa: { $what }.
fact-pinned-mend = Fixe a versão em: { $what }
fact-repeatable-holds = Nenhum destes comandos depende claramente do relógio ou do acaso.
fact-repeatable-fails = Algo depende do relógio ou do acaso: { $what }.
fact-repeatable-mend = Use um valor fixo em: { $what }
fact-inputs-holds = Nenhum destes comandos lê claramente um arquivo que não existe.
fact-inputs-fails = O plano precisa de arquivos que não existem e que ele não cria: { $what }.
fact-inputs-mend = Crie-os antes ou corrija seus caminhos: { $what }
fact-outputs-holds = Não falta nenhum arquivo que o objetivo pede.
fact-outputs-fails = Arquivos que o objetivo pede não existem: { $what }.
fact-outputs-mend = Produza { $what }
fact-tests-holds = Nenhuma lógica mudou sem que um teste mudasse também.
fact-tests-fails = A lógica mudou e nenhum teste mudou: { $what }.
fact-tests-mend = Acrescente um teste do comportamento alterado.
fact-findings-holds = Nenhum achado bloqueia a mudança.
fact-findings-fails = Há achados que bloqueiam a mudança: { $what }.
fact-findings-mend = Corrija os achados que bloqueiam.
fact-readable-holds = Todos os arquivos alterados puderam ser verificados.
fact-readable-fails = Nem tudo pôde ser verificado: { $what }.
fact-readable-mend = Remova ou ignore o que não pode ser verificado.
