"""What one file declares and what each declaration uses. It depends on the text alone."""

from typing import Literal

from msgspec import Struct

MODULE = ""  # The definition that holds a file's loose top-level statements.
Kind = Literal["module", "function", "class", "variable", "type", "alias"]
Role = Literal["call", "value", "type", "decorator"]


class Use(Struct, frozen=True, gc=False, array_like=True):
    """A name and the members taken from it, as in `store.rows.get`.

    The chain begins at the file's top level: `self.save` in `Cart` reads `Cart.save`. It begins
    with a dot where only a type checker can tell the receiver, as in `.get` for `make().get()`.
    """

    chain: str
    line: int
    offset: int  # Of its last name.
    role: Role


class Definition(Struct, frozen=True, gc=False, array_like=True):
    name: str  # Dotted from the module down, for members and nested functions.
    kind: Kind
    line: int  # With its decorators.
    end_line: int
    uses: tuple[Use, ...] = ()  # Without those of the definitions in it.
    # Chains where its other members are found: a class's bases, the class of a variable's
    # value, or what an alias stands for.
    bases: tuple[str, ...] = ()
    is_local: bool = False  # Declared in a block or a callback, which adds nothing to its name.

    @property
    def is_top_level(self) -> bool:
        return self.kind not in ("module", "alias") and "." not in self.name and not self.is_local


class Imported(Struct, frozen=True, gc=False, array_like=True):
    bound: str  # The chain that names it in this file. "*" for a wildcard.
    module: str
    name: str  # Empty for the module itself.
    line: int


class Outline(Struct, frozen=True, gc=False, array_like=True):
    definitions: dict[str, Definition]  # Repeated ones, such as overloads, are merged.
    imports: tuple[Imported, ...]

    @property
    def top_level(self) -> list[Definition]:
        return [each for each in self.definitions.values() if each.is_top_level]

    def at(self, line: int) -> Definition:
        """The innermost definition that holds a line."""
        around = (
            each
            for each in self.definitions.values()
            if each.line <= line <= each.end_line and each.kind not in ("module", "alias")
        )
        return min(
            around,
            key=lambda each: (each.end_line - each.line, -len(each.name)),
            default=self.definitions[MODULE],
        )
