"""``sketchseek plugins``."""

import json

import click

from sketchseek.cli import shared


@click.command()
@shared.plugin_option
@shared.json_option
def plugins(as_json: bool) -> None:
    """List the installed components and their parameters."""
    import attrs

    from sketchseek.components import listing
    from sketchseek.components.discovery import catalog
    from sketchseek.config.registry import registry_names

    found = listing.plugins()
    names = registry_names() | {"models": [model.path.stem for model in catalog().models]}
    shared.warn_of_plugins()
    if as_json:
        for info in found:
            shared.print_json(attrs.asdict(info))
        return
    width = max((len(info.name) for info in found), default=0)
    for kind in dict.fromkeys(info.kind for info in found):
        click.secho(kind, bold=True)
        for info in (info for info in found if info.kind == kind):
            summary = f"BROKEN: {info.error}" if info.error else info.summary
            click.echo(f"  {info.name:{width}}  {summary} [{info.plugin}]")
            if values := [f"{k}={json.dumps(v, default=repr)}" for k, v in info.parameters.items()]:
                click.secho(f"  {'':{width}}  {' '.join(values)}", dim=True)
    for section, entries in names.items():
        click.secho(section, bold=True)
        click.echo(click.wrap_text(", ".join(entries), 100, "  ", "  "))
