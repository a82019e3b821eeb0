"""Reads a model's name as people write it: a Hugging Face id, a GGUF file or an Ollama tag."""

import re
from dataclasses import dataclass
from functools import lru_cache

from sizing import quantisation
from sizing.quantisation import Format

# Who published or repacked a model, and what it was tuned for, do not change its size.
_IGNORED = re.compile(
    r"(?<![a-z0-9])(?:"
    r"instruct(?:ion)?|chat|base|it|pt|hf|thinking|reasoning|preview|latest|model|text|tuned"
    r"|parameters?|params|abliterated|uncensored|qat|mix|i1|imatrix|dynamic|safetensors|mlx|mlc"
    r"|meta|google|nvidia|microsoft|openai|mistralai|moonshotai|ibm|zai|org|ai|unsloth|bartowski"
    r"|the|ollama|run|pull|active|\d+k|1m|\d{5}-of-\d{5}"
    r")(?![a-z0-9])"
)
_SPELLINGS = {
    re.compile(r"code ?llama"): "codellama",
    re.compile(r"gpt[-_ ]?oss"): "gpt-oss",
    re.compile(r"deep seek"): "deepseek",
    re.compile(r"(?<=\d) ?[x*\u00d7] ?(?=\d)"): "x",
    re.compile(r"(?<=-\d)_(?=\db)"): ".",
    # These count the tokens that it was trained on.
    re.compile(r"[\d.]+[bt][-_ ]tokens|(?<=\db)(.*?)(?:\de)?[\d.]+t(?![a-z])"): r"\1",
}
_OLLAMA_TAG = re.compile(r"^[\w./-]+: ?(?:[\w.-]+$|\d)|\bollama")
_PAGE = re.compile(r"/(?:tree|blob|resolve)/main(?:/config\.json)?/?$|\?.*")
_REPOSITORY = re.compile(
    r"(?:ollama (?:run|pull) )?(?:(?:https?://)?(?:www\.)?(?:huggingface|hf)\.co/)?"
    r"(\w[\w-]{0,95}/\w[\w.-]{0,95})(?:$|[/:?#])",
    re.ASCII | re.IGNORECASE,
)
_DATE = re.compile(r"(?<![a-z0-9.])(?:\d\d-20\d\d|\d{4})(?![a-z0-9])")
_ACTIVE_SIZE = re.compile(r"(?<![a-z0-9])(?:a\d+(?:\.\d+)?[bm]|\d+e)(?![a-z0-9])")
_ACTIVE_B = re.compile(r"(?<![a-z0-9])a(\d{1,3}(?:\.\d)?)b(?![a-z0-9])")
_MIXTURE = re.compile(r"(?<![a-z0-9])(?:moe|mixtral|\d+x[\d.]+b|a[\d.]+b|\d+e)(?![a-z0-9])")
# The size in these names is of the active parameters, of one expert or of the text model alone.
_PART_SIZE = re.compile(
    r"(?<![a-z0-9])(?:\d+e|\d+x[\d.]+b|e[\d.]+b|omni|audio|llama.?4|active|molmoe)(?![a-z0-9])"
)
_SEES_IMAGES = re.compile(r"vl(?![a-z])|vlm|vision|omni|llava|pixtral|paligemma|idefics|\dv\b")
_LANGUAGE = re.compile(
    r"instruct|chat|code|gguf|language|lm|gpt|bert|t5|llama|llava|qwen|[sx]tral|gemma|phi"
    r"|deepseek|glm|nemotron|granite|falcon|olmo|hermes|dolphin|vicuna|bloom|pythia|opt|yi-|ernie"
    r"|exaone|command|aya|solar|zephyr|think|reason"
)
_SIZE = re.compile(
    r"(?<![\d.])(?:(\d{1,3})x|(?<![a-z])e)?(\d{1,4}(?:[.,]\d{1,3})?) ?"
    r"(billion|million|bn|b|m|t)(\d?)(?![a-z])"
)
_BILLIONS = {"m": 0.001, "b": 1, "t": 1000}


@dataclass(frozen=True)
class ModelName:
    words: tuple[str, ...]
    version: tuple[str, ...]
    date: str  # the 2507 in Qwen3-4B-Instruct-2507
    size_b: float | None
    size_is_total: bool
    gives_both_sizes: bool  # the total and the active one, as in 30B-A3B
    active_b: float | None
    before_size: tuple[str, ...]  # the words and numbers that come before the size, in order
    format: Format | None
    is_ollama_tag: bool
    is_mixture: bool
    sees_images: bool
    says_language: bool  # it has a word that only a language model's name would have


@lru_cache(maxsize=2048)
def parse_name(typed: str) -> ModelName:
    text = _PAGE.sub("", typed.lower()).rstrip("/")
    is_ollama_tag = bool(_OLLAMA_TAG.search(text))
    # A branch's name, such as 4.0bpw, is part of the model's.
    text = text.replace("/tree/", "-").rpartition("/")[2]
    for spelling, usual in _SPELLINGS.items():
        text = spelling.sub(usual, text)
    stated, text = quantisation.take_from(text)
    plain = _IGNORED.sub(" ", _ACTIVE_SIZE.sub(" ", text))
    if not _SIZE.search(plain) and _ACTIVE_SIZE.search(text):
        # Hunyuan-A13B is one model, and Hunyuan is a family.
        plain += " active"
    date = _DATE.search(plain)
    plain = _DATE.sub(" ", plain)
    sizes = [_billions(match) for match in _SIZE.finditer(plain)]
    before, _, after = _SIZE.sub("\0", plain).partition("\0")
    # A version after the size is a revision of the same model, as in Mistral-7B-v0.3.
    rest = _tokens(f"{before} {re.sub(r'(?<![a-z])v[0-9.]+', ' ', after)}".replace("\0", " "))
    return ModelName(
        words=tuple(dict.fromkeys(token for token in rest if not token.isdigit())),
        version=tuple(token for token in rest if token.isdigit()),
        date=date[0] if date else "",
        size_b=max(sizes, default=0) or None,
        size_is_total=not _PART_SIZE.search(text),
        gives_both_sizes=bool(sizes and _ACTIVE_SIZE.search(text)),
        active_b=float(active[1]) if (active := _ACTIVE_B.search(text)) else None,
        before_size=_tokens(before),
        format=stated,
        is_ollama_tag=is_ollama_tag,
        is_mixture=bool(_MIXTURE.search(text)),
        says_language=is_ollama_tag or bool(_LANGUAGE.search(typed.lower())),
        sees_images=bool(_SEES_IMAGES.search(text)),
    )


def repository_in(typed: str) -> str:
    """The owner/name in a Hugging Face id, address or Ollama tag, or an empty string."""
    found = _REPOSITORY.match(typed.strip())
    return found[1] if found and ".." not in found[1] else ""


def _tokens(text: str) -> tuple[str, ...]:
    """Granite 4.0 and Granite 4 are one version."""
    return tuple(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=\d)\.0(?![\d.])", "", text)))


def _billions(size: re.Match[str]) -> float:
    experts, number, unit, tenths = size.groups()
    each = float(number.replace(",", ".")) + int(tenths or 0) / 10
    billions = round(int(experts or 1) * each * _BILLIONS[unit[0]], 6)
    # A trailing "2M" is a context length.
    return billions if billions >= 0.01 else 0
