"""Guesses the capabilities of a model that no list describes from its name, and picks a default model from a list."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from pillion.domain.interfaces.providers import ModelInfo

_EMBEDDING = re.compile(r"embed|(^|-)(bge|gte|e5|minilm)\b")
_NOT_FOR_TEXT = re.compile(
    r"\b(tts|whisper|transcribe|realtime|audio|live|voice|orpheus|moderation|rerank|reranker|ocr|guard"
    r"|image|imagen|imagine|dall-e|sora|veo|lyria|banana|aqa|babbage|davinci)\b"
)
_HAS_VISION = re.compile(
    r"^(claude-(?!2|v1|instant)|gemini-|gpt-(4o|4\.1|4-turbo|[5-9])|o[134](?!-mini)\b|o4-mini|grok-[4-9]|kimi-k(2\.[5-9]|[3-9]))"
    r"|vision|llava|pixtral|[-\d]vl\b|^glm-[\d.]+v\b"
)
_LACKS_VISION = re.compile(
    r"^(gpt-3\.5|gpt-oss|o[13]-mini|deepseek-(r1|v3)|codestral|qwen[\d.]*-coder|llama-?3\.[13]\b)"
)
_HAS_REASONING = re.compile(
    r"^(o[134]\b|gpt-([5-9](?!.*chat)|oss)|claude-(3-7|[a-z]+-[4-9])|gemini-(2\.5|[3-9])|deepseek-(r1|reasoner)|qwq)"
    r"|thinking|magistral"
)
_TRAINED_ON_PATCHES = re.compile(r"^(gpt-(4\.1|[5-9])|codex|o3\b|o4\b)")
_GOOD_AT_CODE = re.compile(r"coder|devstral|gpt-oss|qwen3|glm|kimi|claude|gpt-[5-9]")


@lru_cache(64)
def from_name(ref: str) -> ModelInfo:
    name = _bare(ref)
    return ModelInfo(
        ref=ref,
        kind="embedding" if _EMBEDDING.search(name) else "chat",
        vision=False if _LACKS_VISION.search(name) else True if _HAS_VISION.search(name) else None,
        reasoning=True if _HAS_REASONING.search(name) else None,
        edit_format="patch" if _TRAINED_ON_PATCHES.search(name) else "replace",
    )


def is_for_text(model: ModelInfo) -> bool:
    """Whether a model works on text. Providers also list models for speech, pictures and the like."""
    return not _NOT_FOR_TEXT.search(_bare(model.ref))


def best(models: Sequence[ModelInfo], preferred: Sequence[str]) -> ModelInfo | None:
    """The newest model of the first family that has one, or else the first that looks fit for an agent's work."""
    chat = [each for each in models if each.kind == "chat"]
    for family in preferred:
        if matches := [each for each in chat if any(fnmatchcase(each.id.lower(), one) for one in family.split())]:
            return max(matches, key=_version)
    return max(chat, key=_fitness, default=None)


def _fitness(model: ModelInfo) -> tuple[bool, ...]:
    # Ollama lists its cloud models among the local ones; choosing one unasked would send code off the machine.
    native_tools = model.tools is not False and model.tool_format != "text"
    return not is_cloud(model), native_tools, bool(_GOOD_AT_CODE.search(_bare(model.ref)))


def is_cloud(model: ModelInfo) -> bool:
    return model.id.endswith((":cloud", "-cloud"))


def _version(model: ModelInfo) -> list[int]:
    return [int(number) for number in re.findall(r"(?<!\d)\d{1,2}(?!\d)", model.id)]


def _bare(ref: str) -> str:
    return ref.rpartition("/")[2].lower()
