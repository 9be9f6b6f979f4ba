"""`git forge research`"""

from gitforge import markdown
from gitforge.cli.options import Base, Json, Prompt, PromptFile, opened
from gitforge.cli.prompt_input import prompt_text
from gitforge.drafting.investigation import investigate
from gitforge.views import drafts


def command(prompt: Prompt = None, file: PromptFile = None, base: Base = None, as_json: Json = False) -> int:
    """Run the research step alone. Commits nothing."""
    store, terminal = opened(as_json)
    research = investigate(store, prompt_text(prompt, file), base, terminal.progress)
    terminal.say(markdown.write(research.document).rstrip())
    return terminal.finish(drafts.findings(research), None if as_json else 'git forge "<prompt>"')
