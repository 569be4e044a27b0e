"""Calls to an attached run's model proxy, by the real OpenAI client."""

import base64
from concurrent.futures import ThreadPoolExecutor

import openai
from openai.lib.streaming.chat import ChatCompletionStreamState


def picture_part(data):
    address = f"data:image/png;base64,{base64.b64encode(data).decode()}"
    return {"type": "image_url", "image_url": {"url": address}}


def chat(run, content="What next?", *, key="none", timeout=30, messages=None, **fields):
    """The reply's message."""
    if isinstance(content, list):
        content = [{"type": "text", "text": x} if isinstance(x, str) else x for x in content]
    fields |= {"model": "small", "messages": messages or [{"role": "user", "content": content}]}
    with openai.OpenAI(base_url=run.url, api_key=key, max_retries=0, timeout=timeout) as client:
        if not fields.pop("stream", False):
            return client.chat.completions.create(**fields).choices[0].message
        state = ChatCompletionStreamState()
        for chunk in client.chat.completions.create(**fields, stream=True):
            state.handle_chunk(chunk.model_copy(update={"object": "chat.completion.chunk"}))
        return state.get_final_completion().choices[0].message


def meanwhile(function, *arguments, **options):
    pool = ThreadPoolExecutor(1)
    try:
        return pool.submit(function, *arguments, **options)
    finally:
        pool.shutdown(wait=False)


def look_and_ask(run, text="What next?", **options):
    """A step's beginning. Returns the reply as a future."""
    return meanwhile(chat, run, [text, picture_part(run.shell("screencap -p"))], **options)
