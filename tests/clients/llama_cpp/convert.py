"""Writes a Llama checkpoint from the model hub as a GGUF file with 16-bit weights.

llama.cpp's own converter does the same for any model, but needs PyTorch.
"""

import json
from pathlib import Path

import gguf
import numpy as np
import safetensors


def convert(checkpoint: Path, output: Path) -> None:
    config = json.loads((checkpoint / "config.json").read_text())
    writer = gguf.GGUFWriter(output, "llama")
    add_shape(writer, config)
    add_vocabulary(writer, checkpoint)
    add_weights(writer, checkpoint, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_shape(writer, config):
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def add_vocabulary(writer, checkpoint):
    tokenizer = json.loads((checkpoint / "tokenizer.json").read_text())
    numbers = tokenizer["model"]["vocab"]
    tokens = sorted(numbers, key=numbers.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(checkpoint, load_merges=True).add_to_gguf(writer, quiet=True)


def add_weights(writer, checkpoint, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated = {
        "q_proj.weight": config["num_attention_heads"],
        "k_proj.weight": config["num_key_value_heads"],
    }
    tensors = safetensors.deserialize((checkpoint / "model.safetensors").read_bytes())
    for name, tensor in sorted(tensors):
        assert tensor["dtype"] == "BF16"
        upper_halves = np.frombuffer(tensor["data"], np.uint16).astype(np.uint32)
        weights = (upper_halves << 16).view(np.float32).reshape(tensor["shape"])
        if heads := rotated.get(".".join(name.split(".")[-2:])):
            weights = interleave_halves(weights, heads)
        if weights.ndim > 1:
            weights = weights.astype(np.float16)
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), weights)


def interleave_halves(weights, heads):
    """The checkpoint rotates row i of a head with row i + n/2; llama.cpp rotates neighbours."""
    rows, columns = weights.shape
    return weights.reshape(heads, 2, -1, columns).transpose(0, 2, 1, 3).reshape(rows, columns)
