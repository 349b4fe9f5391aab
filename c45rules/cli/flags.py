"""The arguments that commands share, a flag for each setting, and `--config`."""

import csv
import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import Field, fields
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from c45rules.cli.terminal import say, show, working
from c45rules.errors import C45RulesError
from c45rules.rules import check_output, load
from c45rules.rules.file.syntax import parse
from c45rules.settings.config_file import read_config
from c45rules.settings.fields import checked

Command = Callable[..., Any]
Settings = dict[str, Any]

RulesFile = Annotated[Path, typer.Argument(metavar="RULES", help="A rule file.")]
Data = Annotated[
    str, typer.Argument(metavar="DATA", help="A table's file, or - for standard input.")
]
TargetColumn = Annotated[
    str | None,
    typer.Option(
        "--target", "-t", metavar="COLUMN", help="The column to predict, unless the file names it."
    ),
]
_OUTPUT = typer.Option("--output", "-o", metavar="OUT", help="The file to write.")
Output = Annotated[Path, _OUTPUT]
OptionalOutput = Annotated[Path | None, _OUTPUT]
Force = Annotated[
    bool, typer.Option("--force", help="Replace a file that this command did not write.")
]
_JSON = typer.Option("--json", help="Print JSON instead of text.")
Json = Annotated[bool, _JSON]

# How each form is typed: what Typer collects, its name in the help, and a hint.
_FORMS: dict[str, tuple[Any, str | None, str]] = {
    "flag": (bool, None, ""),
    "integer": (str, "N", ""),
    "number": (str, "NUMBER", ""),
    "text": (str, "NAME", ""),
    "list": (list[str], "NAME,...", ""),
    "mapping": (list[str], "NAME=VALUE", " Repeatable."),
    "site": (list[str], "FILE|NAME=COLUMN", ""),
    "numbers": (list[str], "NAME=NUMBER", " Repeatable."),
}
_EXAMPLES = {"risk_bands": "low=0.1,high=1", "min_sensitivity": "sick=0.9", "round_to": "age=5"}
_is_list = re.compile(r"([^,=]+=[0-9.]+,)+[^,=]+=[0-9.]+").fullmatch
_CONFIG = typer.Option("--config", metavar="FILE", help="A YAML file of settings. Flags win.")


def with_settings(settings_class: type, advice: str = "", **outputs: str) -> Callable[..., Command]:
    """Decorate a command whose parameter `settings` is to get the given settings, as keywords.

    `outputs` are its parameters that name a file to write, each with its kind. They are checked
    before any work is done. A command that checks its own gets, as `sources`, the files to spare.
    What a command returns is saved if it can be, and printed. `advice` follows a file's saving.
    """

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_flags(config: Path | None, as_json: bool = False, **options: Any) -> None:
            settings = read_config(config, settings_class) if config else {}
            for setting in fields(settings_class):
                if (typed := options.pop(setting.name)) not in (None, [], ()):
                    value = _value(setting, typed, options.get("rules"))
                    earlier = settings.get(setting.name)
                    is_addition = isinstance(earlier, Mapping) and isinstance(value, Mapping)
                    settings[setting.name] = earlier | value if is_addition else value
            checked(settings_class, settings)
            named = map(settings.get, ("start_from", "comparator", "columns"))
            sources = [config, options.get("data"), *named]
            paths = {name: options[name] for name in outputs if options[name]}
            if "sources" in own.parameters:
                options["sources"] = sources
            elif paths:
                _check_outputs(paths, outputs, [options.get("rules"), *sources], options["force"])
            # A command with no result writes as it goes, so it shows its own progress.
            is_long = options.get("data") and own.return_annotation
            with working(compiles="target" in options) if is_long else nullcontext():
                result = command(settings=settings, **options)
            if "output" in paths and hasattr(result, "save"):
                result.save(paths["output"], options["force"])
            if result is not None:
                show(result, as_json)
            if getattr(result, "drifted", False):
                raise typer.Exit(1)
            if outputs.get("output") == "a rule file" and not options["output"]:
                say("\nNot saved: add -o rules.yaml to keep these rules.")
            for path in paths.values():
                say(f"\nSaved {path}. {advice}".rstrip())

        own = inspect.signature(command, eval_str=True)
        flags = [at for name, at in own.parameters.items() if name not in ("settings", "sources")]
        # In the help, a command's own settings come before those that it shares.
        owners = [name for each in settings_class.__mro__ for name in inspect.get_annotations(each)]
        parameters = [
            *(each.replace(kind=each.KEYWORD_ONLY) for each in flags),
            *([_parameter("as_json", bool, _JSON)] if own.return_annotation else ()),
            _parameter("config", Path, _CONFIG),
            *map(_flag, sorted(fields(settings_class), key=lambda at: owners.index(at.name))),
        ]
        vars(with_flags)["__signature__"] = inspect.Signature(parameters)
        with_flags.__annotations__ = {each.name: each.annotation for each in parameters}
        return with_flags

    return decorate


def _check_outputs(paths: dict[str, Path], kinds: dict[str, str], spared: Any, force: Any) -> None:
    if len({path.resolve() for path in paths.values()}) < len(paths):
        raise C45RulesError(f"--{' and --'.join(paths)} name the same file. Give each its own.")
    for name, path in paths.items():
        check_output(path, kinds[name], spared, force)


def pairs(items: Iterable[str] | None, example: str, names: Iterable[str]) -> dict[str, str]:
    """NAME=VALUE items, split at the first = unless one of `names` holds an = of its own."""
    awkward = sorted((name for name in names if "=" in name), key=len, reverse=True)
    found: dict[str, str] = {}
    for item in items or ():
        if "=" not in item:
            raise C45RulesError(f"Expected NAME=VALUE, such as {example}, not {item!r}.")
        name = next((name for name in awkward if item.startswith(f"{name}=")), item.split("=")[0])
        if name in found:
            raise C45RulesError(f"{name!r} is given twice. Keep one.")
        found[name] = item[len(name) + 1 :]
    return found


def site_mapping(items: list[str] | None, rules: Any) -> Any:
    """What --map was given: one mapping file, or NAME=COLUMN items."""
    if items and len(items) == 1 and (Path(items[0]).is_file() or items[0].endswith(".yaml")):
        return Path(items[0])
    return items and pairs(items, "age=years, or one mapping file", load(rules).inputs_by_name)


def _parameter(name: str, collected: Any, option: Any) -> inspect.Parameter:
    annotation = Annotated[collected | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def _flag(setting: Field[Any]) -> inspect.Parameter:
    kind, words = setting.metadata["kind"], setting.metadata["help"]
    collected, metavar, hint = _FORMS[kind.form]
    if kind.description.startswith("one of"):
        metavar = kind.description.removeprefix("one of ").replace(", ", "|")
    if setting.default is not None and setting.default is not False:
        hint += f" Default: {setting.default}."
    dashed = _dashed(setting)
    spelling = f"--{dashed}/--no-{dashed}" if kind.form == "flag" else f"--{dashed}"
    option = typer.Option(spelling, metavar=metavar, help=words + hint, show_default=False)
    return _parameter(setting.name, collected, option)


def _dashed(setting: Field[Any]) -> str:
    return "map" if setting.name == "columns" else setting.name.replace("_", "-")


def _value(setting: Field[Any], typed: Any, rules: Path | None) -> Any:
    """What was typed, as the keyword's value. Text that is no number is left for `checked`."""
    form = setting.metadata["kind"].form
    try:
        if form in ("integer", "number"):
            return _number(typed)
        if form == "list":
            return [name for row in csv.reader(typed, skipinitialspace=True) for name in row]
        if form == "site":
            return site_mapping(typed, rules)
        if form == "mapping":
            return pairs(typed, "age=years", ())
        return _numbers(typed, setting.name) if form == "numbers" else typed
    except (C45RulesError, csv.Error) as error:
        raise C45RulesError(f"--{_dashed(setting)}: {error}") from None


def _number(text: str) -> Any:
    for read in (int, float):
        with suppress(ValueError):
            return read(text)
    return text


def _numbers(items: list[str], setting: str) -> dict[str, Any]:
    """sick=20, or sick={well: 20, unsure: 5}. A name may hold an =, as in <=50K=3."""
    example = _EXAMPLES.get(setting, "sick=20")
    items = [
        part for item in items for part in (re.split(", *", item) if _is_list(item) else [item])
    ]
    names = [item.partition("={")[0] if "={" in item else item.rpartition("=")[0] for item in items]
    return {
        name: parse(text).untyped() if text.startswith("{") else _number(text)
        for name, text in pairs(items, example, names).items()
    }
