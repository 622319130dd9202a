## Progresso e notas

waiting = aguardando { $speaker } (rodada { $round })
receiving = { $speaker } está respondendo (rodada { $round }, { $pieces } trechos até agora)
running-tools = executando { $count } chamada(s) de ferramenta
log-call = rodada { $round }: { $call }
log-retry = { $cause }; nova tentativa em { $seconds } s
fallback-asked = O modelo reserva { $model } foi consultado, porque um provedor falhou: { $cause }

## Por que uma conversa ficou sem resposta

out-of-time = o tempo dado por --timeout acabou
prompt-truncated = o servidor leu { $reported } tokens de um prompt de cerca de { $estimated }; aumente o contexto dele ou informe-o em ASSIZE_CONTEXT_TOKENS
cost-limit = a próxima chamada pode custar US$ { $needed } e restam US$ { $left }; aumente --max-cost
limit-breached = o modelo passou de deliberation.{ $limit } ({ $value }); nada do que ele escreveu é usado
answer-unusable = a resposta do modelo continuou inutilizável após o pedido de correção: { $fault }
beyond-prompt_too_small = as instruções não deixam espaço no prompt para a mudança; aumente review.max_prompt_tokens ou ASSIZE_CONTEXT_TOKENS

## Chamadas de ferramenta recusadas ou com falha

call-refused = recusada: { $cause }
call-failed = falha da ferramenta: { $cause }
call-crashed = a ferramenta quebrou
call-timed-out = a ferramenta esgotou o tempo
call-too-late = nenhuma ferramenta pode ser chamada na última rodada
call-no-room = o resultado ficou de fora, pois esta rodada não comporta mais; peça menos de cada vez
unknown-tool = essa ferramenta não existe; as ferramentas são { $tools }
too-many-calls = uma rodada aceita no máximo { $most } chamadas
bad-arguments = os argumentos não seguem o schema da ferramenta: { $cause }
bad-needle = informe uma linha de texto, de no máximo { $most } bytes

## Caminhos que uma ferramenta não pode ler

denied-outside = { $path } deve ser um caminho simples a partir da raiz do repositório, sem ".."
denied-ignored = { $path } é ignorado pela configuração
denied-secret = { $path } é um arquivo de segredos
denied-scan-only = { $path } é só para os scanners
denied-missing = não há arquivo { $path } na revisão analisada
denied-new = { $path } é novo, então não tem versão antiga
denied-link = { $path } é um link simbólico ou um submódulo
denied-behind-link = { $path } fica em um submódulo ou em uma pasta que é um link, e não pode ser lido daqui
denied-binary = { $path } não é texto
denied-too-large = { $path } é grande demais para ler
denied-damaged = { $path } não pode ser lido: o conteúdo falta no repositório
denied-unchanged = { $path } não é um arquivo alterado; use read_file

## Saída de qualquer ferramenta

page-cut = (há mais; peça algo mais específico)
left-out = (fora da busca: { $kinds })
left-out-submodule = { $count } submódulo(s): { $paths }
left-out-unreadable = { $count } grande(s) demais ou em falta no repositório: { $paths }
left-out-ignored = { $count } ignorado(s): { $paths }
left-out-scan-only = { $count } só para scanners: { $paths }
left-out-link = { $count } link(s) simbólico(s): { $paths }
left-out-secret = { $count } arquivo(s) secreto(s)
left-out-binary = { $count } binário(s)

## Ferramenta: changed_file_diff

diff-more = (o diff continua; read_file mostra o resto do arquivo)

## Ferramenta: codebase_context

context-summary = { $symbols } símbolo(s), { $dependents } dependente(s)

## Ferramenta: find_symbol

symbol-summary = { $definitions } definição(ões), { $uses } uso(s)
symbol-long = (o corpo é longo demais para aparecer aqui; use read_file)

## Ferramenta: read_file

bad-range = as linhas devem estar em ordem e dentro das { $total } do arquivo
read-summary = { $path }: linhas { $first }-{ $last } de { $total }
read-more = (continue com start_line { $next })

## Ferramenta: search_text

bad-pattern = o padrão não é uma expressão regular: { $cause }
no-such-path = nada foi buscado, pois nenhum arquivo corresponde a { $path }; dê um arquivo, pasta ou glob a partir da raiz, como **/nome.py
search-summary = { $count } ocorrência(s)
