"""`consent`: what a person has answered about probing the apps of their phones."""

from typing import Annotated

import typer

from mobile_explorer_app._cli import options
from mobile_explorer_app._cli.output import console, one_line, print_json
from mobile_explorer_core._basics.errors import UsageError

consent_app = typer.Typer(help="See, and take back, your answers on which apps may be probed.")


@consent_app.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context, as_json: options.Json = False) -> None:
    if context.invoked_subcommand is None:
        list_answers(as_json)


@consent_app.command("list")
def list_answers(as_json: options.Json = False) -> None:
    """Each app that you were asked about, by phone."""
    from mobile_explorer_core._safety.consent_store import kept_answers

    kept = kept_answers()
    if as_json:
        keys = "phone", "phone_id", "package", "name", "agreed"
        print_json({"consent": [{key: getattr(each, key) for key in keys} for each in kept]})
        return
    lines = (f"{e.phone} [{e.phone_id}]  {e.name} ({e.package}): {e.verdict}" for e in kept)
    console.print("\n".join(map(one_line, lines)) or "No answer is kept for any app.")


@consent_app.command("forget")
def forget_answers(
    app: Annotated[str, typer.Argument(help="Its package or name, or '*' for every app.")],
    phone: Annotated[
        str | None, typer.Option(metavar="ID", help="Only on this phone, as 'list' shows it.")
    ] = None,
) -> None:
    """Take an answer back. The app is then not probed until you agree again."""
    from mobile_explorer_core._safety.consent_store import kept_answers
    from mobile_explorer_core._safety.rules import names_app

    on_phone = (each for each in kept_answers() if phone in (None, each.phone_id, each.phone))
    meant = [each for each in on_phone if names_app(app, each.package, each.name)]
    if not meant:
        raise UsageError(f"No answer is kept for {app}. See 'mobile-explorer consent list'.")
    for each in meant:
        each.forget()
        console.print(one_line(f"Forgot your answer for {each.name} on {each.phone}."))
