## Progresso e notas

config-differs = nota: { $file } na árvore de trabalho não é a configuração em vigor, que vem da base. Para usá-lo, passe --config { $file }
scanning = varrendo com { $names }
waiting = aguardando { $speaker } (rodada { $round })
running-tools = executando { $count } chamada(s) de ferramenta
log-call = rodada { $round }: { $call }
log-deliberation = deliberação: oferecidas [{ $offered }]; pedidas [{ $requested }]; não pedidas [{ $unrequested }]; rodadas { $rounds }; desfecho { $outcome }

## Por que uma revisão é inconclusiva

out-of-time = o tempo dado por --timeout acabou
crashed = o Assize quebrou; é um defeito dele, e a mensagem em stderr diz onde
prompt-truncated = o servidor leu { $reported } tokens de um prompt de cerca de { $estimated }; aumente o contexto dele ou informe-o em ASSIZE_CONTEXT_TOKENS
cost-limit = a próxima chamada pode custar US$ { $needed } e restam US$ { $left }; aumente --max-cost
limit-breached = o modelo passou de deliberation.{ $limit } ({ $value }); nada do que ele escreveu é usado
answer-unusable = a resposta do modelo continuou inutilizável após o pedido de correção: { $fault }
answer-withdrawn = a primeira resposta do modelo trazia uma objeção, mas era inutilizável ({ $fault }), e a correção a retirou
model-required = um modelo é exigido e nenhum está configurado; defina ASSIZE_MODEL com ASSIZE_PROVIDER ou ASSIZE_BASE_URL
too-large = a mudança não cabe em um prompt de { $budget } tokens; divida-a ou aumente review.max_prompt_tokens

## Resultados de ferramentas

call-refused = recusada: { $cause }
call-failed = falha da ferramenta: { $cause }
call-crashed = a ferramenta quebrou
call-timed-out = a ferramenta esgotou o tempo
call-too-late = nenhuma ferramenta pode ser chamada na última rodada
unknown-tool = essa ferramenta não existe; as ferramentas são { $tools }
too-many-calls = uma rodada aceita no máximo { $most } chamadas
bad-arguments = os argumentos não seguem o schema da ferramenta: { $cause }
bad-range = as linhas devem estar em ordem e dentro das { $total } do arquivo
bad-needle = informe uma linha de texto, de no máximo { $most } bytes
denied-outside = { $path } deve ser um caminho simples a partir da raiz do repositório, sem ".."
denied-ignored = { $path } é ignorado pela configuração
denied-secret = { $path } é um arquivo de segredos
denied-scan-only = { $path } é só para os scanners
denied-missing = não há arquivo { $path } na revisão analisada
denied-link = { $path } é um link simbólico ou um submódulo
denied-binary = { $path } não é texto
denied-too-large = { $path } é grande demais para ler
denied-unchanged = { $path } não é um arquivo alterado; use read_file
page-cut = (há mais; peça algo mais específico)
read-summary = { $path }: linhas { $first }-{ $last } de { $total }
read-more = (continue com start_line { $next })
diff-more = (o diff continua; read_file mostra o resto do arquivo)
search-summary = { $count } ocorrência(s)
symbol-summary = { $definitions } definição(ões), { $uses } uso(s)
context-summary = { $symbols } símbolo(s), { $dependents } dependente(s)
scan-summary = { $name }: { $count } achado(s)
scan-failed = falha da ferramenta: varredura inconclusiva ({ $reason })
unknown-rule = essa regra não existe; a mais próxima é { $nearest }

## Regras, política e dispensas

policy-replaces = nota: a política central desconsidera { $sections } deste repositório
waiver-unused = nota: nada nesta revisão é { $target }, então essa dispensa não tem efeito
no-copy = não foi possível copiar a árvore revisada para { $name }: { $cause }
secret-fix = Revogue-a e leia a nova do ambiente ou de um cofre de segredos.

## Pacotes e índices

indexing = indexando: { $done } de { $total }
index-stale = aviso: omitidos porque mudaram desde a indexação: { $paths }. Rode `assize index` de novo para a família { $family }
verified-pack = o pacote { $id }, de { $count } arquivo(s)
seal-broken = o pacote foi editado: ele diz { $stated }, e seu conteúdo dá { $actual }
file-changed = { $path } mudou
file-missing = { $path } não existe
