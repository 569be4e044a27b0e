"""The context of a server that cuts a longer prompt short without a word."""

from typing import TYPE_CHECKING

from mobile_explorer_core._wire.loose_json import count, obj, objects, parsed, words

if TYPE_CHECKING:
    from openai import AsyncOpenAI

#: Ollama's and LM Studio's: a page, its list of models, and a loaded model's context.
_LISTS = (
    ("/api/ps", "models", "context_length"),
    ("/api/v0/models", "data", "loaded_context_length"),
)
#: What both give a model unless they are told otherwise.
_SMALLEST_USUAL = 4096
_SECONDS = 3.0


class ServersContext:
    def __init__(self) -> None:
        self.size: int | None = None
        """None for a server that does not say, and so refuses what is too long."""
        self._lists: tuple[tuple[str, str, str], ...] = _LISTS

    async def learn(self, client: "AsyncOpenAI", model: str) -> None:
        """A model's context is only known while it is loaded, so this is asked after each reply."""
        import httpx2
        import openai

        once = client.with_options(max_retries=0, timeout=_SECONDS)
        root = str(client.base_url).rstrip("/").removesuffix("/v1")
        for page, key, size_key in self._lists:
            try:
                response = await once.get(root + page, cast_to=httpx2.Response)
            except openai.APIStatusError:
                continue
            except openai.APIError:
                break
            listed = obj(parsed(response.content))
            # LM Studio answers 200 to any page, and some servers answer each with their models.
            models = objects(listed.get(key))
            if key in listed and all(
                "expires_at" in x or "state" in x or size_key in x for x in models
            ):
                sizes = (count(each.get(size_key)) for each in models if _is_named(each, model))
                self.size = next(filter(None, sizes), self.size or _SMALLEST_USUAL)
                self._lists = ((page, key, size_key),)
                return
        self._lists = self._lists if self.size else ()


def _is_named(listed: dict[str, object], model: str) -> bool:
    names = (words(listed.get(key)) for key in ("name", "model", "id"))
    return _plain(model) in map(_plain, names)


def _plain(name: str) -> str:
    return name.lower().removesuffix(":latest")
