## Carregamento: o modelo e as dispensas

model-required = um modelo é exigido e nenhum está configurado; defina ASSIZE_MODEL com ASSIZE_PROVIDER ou ASSIZE_BASE_URL
model-withheld = { $variable } está definida mas vazia, como no pull request de um fork, então não há modelo
no-model = O modelo ficou de fora, então só os scanners julgaram esta mudança.
no-model-overruled = A política exige um modelo, e `--no-model` não se sobrepõe a ela.
waiver-unused = nota: nada nesta revisão é { $target }, então essa dispensa não tem efeito
waiver-outdated = A dispensa de { $old } não cobre { $place }: uma impressão digital vale por todas as linhas de um achado, e por uma só cópia delas. Se é este o código que foi aceito, dispense { $new }.
exception-outdated = A exceção para { $old } não cobre { $place }: uma impressão digital vale por todas as linhas de um achado, e por uma só cópia delas. Se é este o código que foi aceito, escreva { $new } na exceção.
waiver-barred = A dispensa de { $target } por { $by } não vale: { $count ->
    [0] a política não permite que ninguém dispense { $rule }.
   *[other] a política só permite que { $names } dispense { $rule }.
    }
waivers-forbidden = nota: as dispensas nos comentários não contam, porque a configuração proíbe dispensas (gate.waivers: false)

## Carregamento: mudanças nos arquivos do próprio portão

base-mended = nota: a base é inválida ({ $fault }) e esta mudança a corrige, então ela é revisada sob o que pôde ser lido da base
gate-invalid = Depois de integrada esta mudança, o Assize recusaria toda revisão: { $fault }
gate-invalid-rule = A mudança deixa inválida a configuração, uma regra, uma skill ou um pacote do Semgrep.
gate-invalid-help = Corrija o arquivo. `assize doctor` confere o da árvore de trabalho.
gate-loosened = Isto afrouxa o portão: { $what }.
gate-loosened-rule = A mudança faz as próximas revisões conferirem ou bloquearem menos.
gate-loosened-help = Só vale depois de integrada. Peça a aprovação de quem responde pelo portão.
loosened-setting = { $key } passa de `{ $old }` para `{ $new }`
loosened-marks = `{ $line }` tira arquivos do modelo
loosened-unmarks = sem `{ $line }`, mais arquivos podem ficar fora do modelo
loosened-gains = { $key } ganha `{ $value }`
loosened-loses = { $key } perde `{ $value }`
loosened-tolerates = gate.inconclusive passa a tolerar { $reasons }
loosened-profiles = review.profiles tomam o lugar da revisão geral e de suas ferramentas
loosened-removed = a regra `{ $id }` é removida ou desligada
loosened-rewritten = `{ $id }` é reescrita, e pode encontrar menos

## Varredura

scanning = varrendo com { $names }
rules-skipped = nota: { $name } deixou de fora { $count } regra(s) que exigem o Semgrep Pro ou outra versão: { $rules }
check-missing = O scanner `{ $name }` precisa de `{ $program }`, que não foi encontrado. Instale-o ou remova o scanner de `quality_gates.scanners`.
check-timeout = O tempo do scanner `{ $name }` acabou. Aumente o seu `timeout_seconds` ou revise uma mudança menor.
check-not-run = O scanner `{ $name }` não pôde ser executado: { $cause }
message-withheld = A regra casou em um arquivo secreto. Sua mensagem pode citá-lo, por isso não é mostrada.
scan-not-recorded = o registro não traz nenhuma varredura de { $name }
too-many-findings = { $name } tem { $count } achados, e só os { $most } mais graves são mantidos
secret-in-history = O commit { $commit } acrescentou uma credencial: { $title }. Tirá-la depois a deixou no histórico, então revogue-a.
secret-in-message = A mensagem do commit { $commit } contém uma credencial: { $title }. Ela está no histórico, então revogue-a.
history-unread = Nem todos os commits da mudança puderam ser vasculhados em busca de segredos: { $cause }. Busque o que falta ou junte os commits.
history-too-many = eles contêm mais de { $most } credenciais

## Planejamento dos lotes e consulta ao modelo

beyond-max_batches = a mudança precisa de mais de review.max_batches ({ $most }) prompts; aumente isso ou review.max_prompt_tokens, ou divida a mudança
beyond-prompt_too_small = as instruções não deixam espaço no prompt para a mudança; aumente review.max_prompt_tokens ou ASSIZE_CONTEXT_TOKENS
no-context = aviso: a revisão segue sem contexto, que não pôde ser lido: { $cause }
no-messages = aviso: a revisão segue sem as mensagens dos commits, que não puderam ser lidas: { $cause }
log-split = o provedor achou o lote { $batch } longo demais, então ele é dividido
answer-withdrawn = o modelo objetou, ou pode ter objetado, e sua resposta final omite isso; revise de novo ou dispense model_parse_failure

## Resultados de ferramentas

scan-summary = { $name }: { $count } achado(s)
scan-failed = falha da ferramenta: varredura inconclusiva ({ $reason })
unknown-rule = essa regra não existe; a mais próxima é { $nearest }

## Conciliação e verificação dos achados

also-reported = Também relatado nestas linhas:
objection-stands = o modelo de uma revisão anterior objetou à mudança, e nada respondeu a isso; corrija o código ou dispense { $id }
memory-lost = achados de uma revisão anterior se perderam e ainda podem valer; reponha o registro, ou peça a um mantenedor que os leia e dispense memory_lost
verifier-against-test = o verificador o refutou, mas o teste que o prova não passa. Seu motivo: { $reason }
verifier-unusable = a resposta do verificador era inutilizável
verifier-unfounded = o verificador a refutou sem citar outra linha inteira da função acusada, de quem a chama, do que ela chama ou de uma definição que ela nomeia
verifier-nothing-new = a refutação não cita código ligado ao achado que seja novo desde a última vez em que ele se manteve

## Tests that prove findings

running-test = executando um teste
test-bad-path = o caminho de um teste é relativo à raiz e só tem letras, dígitos e . _ - /
test-exists = um teste não pode substituir um arquivo existente; escolha um nome novo
test-bad-size = um teste não pode ser vazio nem maior que { $kib } KiB
test-has-secret = o teste contém um valor que parece um segredo; use um valor curto e simples
test-no-more-tries = não é possível executar mais testes para este achado
test-proves = provado: o teste falha na mudança e passa em um controle
test-tells-nothing = não provado: o teste precisa falhar duas vezes na mudança e passar na base ou com a correção
test-passes = não provado: o teste passa na mudança
test-unfinished = não provado: o teste não rodou até o fim
test-passes-now = seu teste, { $path }, agora passa
test-not-run = o teste de um achado não pôde ser executado com review.tests.command: { $cause }
test-outdated = { $path } não prova mais nada, pois falha também na nova base ou review.tests.command não o executa; seu achado é julgado sem ele
test-run-not-possible = sua execução em “{ $on }” não é possível aqui; faça checkout da mudança, e instale suas dependências
sandbox-is-wrapper = o código da mudança é confinado apenas por ASSIZE_SANDBOX_COMMAND, e não pela sandbox embutida

## O conselho

question-merge = Esta mudança deve ser integrada?
question-validation = Este resultado cumpre seu objetivo e deve ser mantido?
signal-goal = O objetivo: { $text }
council-objects = O conselho decidiu { $decision }: sua nota média é { $score }, e um GO exige { $go }.
council-undecided = o conselho não pôde decidir: { $valid } voto(s) válido(s), dos { $quorum } que exige, com o do contrarian

## Uma revisão que não terminou

out-of-time = o tempo dado por --timeout acabou
crashed = o Assize quebrou; é um defeito dele, e a mensagem em stderr diz onde
never-reported = { $source } nunca respondeu; isto é um defeito do Assize

## O registro

log-deliberation = deliberação: oferecidas [{ $offered }]; pedidas [{ $requested }]; não pedidas [{ $unrequested }]; rodadas { $rounds }; desfecho { $outcome }
replay-left-out = aviso: o patch e as respostas são grandes demais para um registro, então `assize verify` não pode repetir esta revisão
