#!/usr/bin/env bash
# Prepares a small real model for the tests that need one. Safe to run again.
#
# Leaves DIR/smollm2.gguf (for llama-server), DIR/ollama (OLLAMA_MODELS, holding the model "smollm2") and,
# in DIR/bin, whichever of llama-server and ollama was not on PATH.
set -euo pipefail

if [ $# -ne 1 ]; then
    echo "usage: $0 DIR" >&2
    exit 2
fi
mkdir -p "$1"
dir=$(cd "$1" && pwd)

# Each has its own prefix: in a shared one, Ollama crashes when it loads a model.
PATH="$dir/bin:$PATH"
provide() {
    if ! command -v "$1" >/dev/null; then
        micromamba create --yes --quiet --prefix "$dir/prefixes/$1" --channel conda-forge "$2"
        mkdir -p "$dir/bin"
        ln -sf "$dir/prefixes/$1/bin/$1" "$dir/bin/$1"
    fi
}
provide llama-server 'llama.cpp=*=cpu*'
provide ollama 'ollama=*=cpu*'

if [ -s "$dir/smollm2.gguf" ] && [ -d "$dir/ollama/manifests" ]; then
    exit 0
fi

scratch=$(mktemp -d "$dir/scratch.XXXXXX")
server=
clean_up() {
    if [ -n "$server" ]; then
        kill "$server" 2>/dev/null || true
        wait "$server" 2>/dev/null || true
    fi
    rm -rf "$scratch"
}
trap clean_up EXIT
trap 'exit 1' INT TERM

python3 -m venv "$scratch/venv"
"$scratch/venv/bin/pip" install --quiet huggingface_hub
"$scratch/venv/bin/python" - "$scratch/weights" <<'PYTHON'
import sys

from huggingface_hub import snapshot_download

snapshot_download(
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    local_dir=sys.argv[1],
    allow_patterns=["config.json", "generation_config.json", "model.safetensors", "special_tokens_map.json", "tokenizer*"],
)
PYTHON

port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
export OLLAMA_HOST="127.0.0.1:$port" OLLAMA_MODELS="$dir/ollama" OLLAMA_NO_CLOUD=1
# Ollama writes a key pair into its home folder.
export HOME="$scratch"
ollama serve >"$scratch/ollama.log" 2>&1 &
server=$!
for _ in $(seq 150); do
    if ollama list >/dev/null 2>&1; then break; fi
    sleep 0.2
done

echo "FROM $scratch/weights" >"$scratch/Modelfile"
if ! ollama create smollm2 --file "$scratch/Modelfile" >>"$scratch/create.log" 2>&1; then
    tail -n 20 "$scratch/ollama.log" "$scratch/create.log" >&2
    exit 1
fi

# The blob that Ollama converted the weights to is an ordinary GGUF file.
blob=$(ollama show --modelfile smollm2 | sed -n 's/^FROM //p')
ln -f "$blob" "$dir/smollm2.gguf"
