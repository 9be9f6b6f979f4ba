"""A model as author, through pydantic-ai."""

import asyncio
from typing import TYPE_CHECKING, Any

from gitforge import secrets
from gitforge.drafting.author import GO_ON, Author
from gitforge.errors import ForgeError
from gitforge.git import Git
from gitforge.text import Progress, one_line

if TYPE_CHECKING:
    from pydantic_ai.models import Model

DEFAULT_TIMEOUT = 300
DEFAULT_MAX_TOKENS = 8000


class ModelAuthor(Author):
    def __init__(self, git: Git, name: str, progress: Progress) -> None:
        super().__init__(git, name, progress)
        self._model = _model_named(name)
        self._runner = asyncio.Runner()  # the model's connections belong to one loop

    def complete(self, prompt: str, schema: dict[str, Any], base: str) -> str:
        # A direct request, since pydantic-ai's Agent may also ask its makers' server for the newest version.
        from pydantic_ai.direct import model_request
        from pydantic_ai.exceptions import AgentRunError, UserError
        from pydantic_ai.messages import ModelRequest
        from pydantic_ai.models import ModelRequestParameters
        from pydantic_ai.output import OutputObjectDefinition

        parameters = None
        if self._model.profile.get("supports_json_schema_output"):
            answer = OutputObjectDefinition(schema, "answer", strict=True)
            parameters = ModelRequestParameters(output_mode="native", output_object=answer)
        seconds = self.git.number("forge.modelTimeout", DEFAULT_TIMEOUT)
        request = model_request(
            self._model,
            [ModelRequest.user_text_prompt(prompt)],
            model_settings={"timeout": seconds, "max_tokens": self.git.number("forge.maxTokens", DEFAULT_MAX_TOKENS)},
            model_request_parameters=parameters,
        )
        try:
            # The SDK tries again by itself, and each try gets the whole timeout.
            response = self._runner.run(asyncio.wait_for(request, seconds))
        except TimeoutError:
            raise ForgeError(f"{self.name} timed out after {seconds} s; forge.modelTimeout sets that", GO_ON) from None
        except (AgentRunError, UserError, ValueError) as error:
            raise ForgeError(f"{self.name} failed: {one_line(secrets.redact(str(error)), 400)}", GO_ON) from None
        self.tokens.add(response.usage.input_tokens, response.usage.output_tokens)
        if response.finish_reason == "length":
            raise ForgeError(f"{self.name}'s answer was cut off; forge.maxTokens sets the limit", GO_ON)
        if response.finish_reason == "content_filter":
            words = str((response.provider_details or {}).get("refusal") or response.text or "it gave no reason")
            raise ForgeError(f"{self.name} refused to answer: {one_line(secrets.redact(words), 400)}", GO_ON)
        return response.text or ""


def _model_named(name: str) -> "Model":
    provider, _, model = name.partition(":")
    if not model:
        raise ForgeError(f"{name!r} names no provider", "Write PROVIDER:NAME, such as openai:NAME or anthropic:NAME.")
    try:
        from pydantic_ai.exceptions import UserError
        from pydantic_ai.models import infer_model
        from pydantic_ai.models.openai import OpenAIChatModel
    except ImportError:
        raise ForgeError("models need the extra `models`", "Reinstall with it: uv tool install '.[models]'") from None
    try:
        # Chat completions are what llama.cpp, Ollama and vLLM serve.
        return OpenAIChatModel(model) if provider == "openai" else infer_model(name)
    except (UserError, ValueError, ImportError) as error:
        raise ForgeError(f"cannot use {name}: {error}", "Or go on without a model: --offline") from None
