"""A Qwen3-VL of random weights, small enough to write in a test.

It says nothing sensible, but llama.cpp lays out its pictures and positions as for the real one.
"""

import gguf
import numpy as np

WIDTH = 128
VISION_WIDTH = 32
PATCH = 16
LAYERS = 2
CONTROL_TOKENS = ("<|im_start|>", "<|im_end|>", "<|vision_start|>", "<|vision_end|>")
TEMPLATE = (
    "{% for message in messages %}"
    "<|im_start|>{{ message['role'] }}\n{{ message['content'] }}<|im_end|>\n"
    "{% endfor %}<|im_start|>assistant\n"
)


def write(folder):
    """The paths of the model and its projector."""
    model, projector = folder / "tiny-qwen3-vl.gguf", folder / "mmproj-tiny-qwen3-vl.gguf"
    _save(*_language_model(model))
    _save(*_projector(projector))
    return model, projector


def _language_model(path):
    writer = gguf.GGUFWriter(path, "qwen3vl")
    writer.add_block_count(LAYERS)
    writer.add_context_length(4096)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_head_count(1)
    writer.add_head_count_kv(1)
    writer.add_layer_norm_rms_eps(1e-6)
    writer.add_rope_freq_base(10_000)
    # How a head's rotations are shared between time, rows and columns.
    writer.add_rope_dimension_sections([24, 20, 20, 0])

    # A token for each byte, and the one merge without which the tokeniser does not load.
    tokens = [*CONTROL_TOKENS, *gguf.vocab.bytes_to_unicode().values(), "th"]
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("qwen2")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if t in CONTROL_TOKENS else kinds.NORMAL for t in tokens])
    writer.add_token_merges(["t h"])
    writer.add_eos_token_id(tokens.index("<|im_end|>"))
    writer.add_add_bos_token(False)
    writer.add_chat_template(TEMPLATE)

    shapes = dict.fromkeys(("token_embd.weight", "output.weight"), (len(tokens), WIDTH))
    shapes["output_norm.weight"] = (WIDTH,)
    for layer in range(LAYERS):
        for name in ("attn", "attn_q", "attn_k", "ffn"):
            shapes[f"blk.{layer}.{name}_norm.weight"] = (WIDTH,)
        for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_up", "ffn_gate", "ffn_down"):
            shapes[f"blk.{layer}.{name}.weight"] = (WIDTH, WIDTH)
    return writer, shapes


def _projector(path):
    width, merged = VISION_WIDTH, 4 * VISION_WIDTH
    writer = gguf.GGUFWriter(path, "clip")
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type(gguf.VisionProjectorType.QWEN3VL)
    writer.add_vision_block_count(1)
    writer.add_vision_head_count(1)
    writer.add_vision_embedding_length(width)
    writer.add_vision_feed_forward_length(width)
    writer.add_vision_projection_dim(WIDTH)
    writer.add_vision_patch_size(PATCH)
    writer.add_vision_image_size(4 * PATCH)
    writer.add_vision_spatial_merge_size(2)
    writer.add_vision_image_mean([0.5, 0.5, 0.5])
    writer.add_vision_image_std([0.5, 0.5, 0.5])
    writer.add_vision_attention_layernorm_eps(1e-6)
    writer.add_vision_use_gelu(True)

    kernel = (width, 3, PATCH, PATCH)
    shapes = {"v.patch_embd.weight.1": kernel, "v.position_embd.weight": (4 * 4, width)}
    with_bias = {
        "v.patch_embd": kernel,
        **dict.fromkeys(("v.blk.0.ln1", "v.blk.0.ln2", "v.post_ln"), (width,)),
        "v.blk.0.attn_qkv": (3 * width, width),
        **{f"v.blk.0.{name}": (width, width) for name in ("attn_out", "ffn_up", "ffn_down")},
        "mm.0": (merged, merged),
        "mm.2": (WIDTH, merged),
    }
    for name, shape in with_bias.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    return writer, shapes


def _save(writer, shapes):
    random = np.random.default_rng(1)
    for name, shape in shapes.items():
        # Scaled so that each layer's output is about as large as its input.
        weights = random.normal(size=shape) / np.sqrt(np.prod(shape[1:]))
        writer.add_tensor(name, weights.astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
