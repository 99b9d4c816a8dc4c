import typer


def command() -> None:
    """Print the JSON Schema of a spec."""
    from opgen.spec.schema import schema_text

    typer.echo(schema_text(), nl=False)
