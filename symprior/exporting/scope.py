"""The names of a program: an identifier for each symbol, and the parts that are worked out once."""

import re
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from sympy import Basic, Dummy, Expr, S, Symbol

from symprior.core.symbols import Index
from symprior.exporting.languages import Language
from symprior.exporting.program import Assignment, Choice, Kind, Loop, Shape, Slot

_ANY_INDEX = Dummy()


class Scope:
    def __init__(self, language: Language, taken: set[str]) -> None:
        self.language = language
        self.taken = {*taken}
        self.slots: dict[Hashable, Slot] = {}  # by a symbol, or by the stem of an array
        self.parts: dict[Expr, Assignment] = {}
        self.running: dict[Index, Symbol] = {}  # the indices of the loops that are open
        self._gives_names = True
        self._indices: dict[Index, Symbol] = {}
        self._stand_ins: dict[Expr, Symbol] = {}

    def fresh(self, wanted: str) -> Symbol:
        """Nothing but letters, digits and single underscores gets through, whatever is wanted."""
        name = re.sub(r"[^A-Za-z0-9]+", "_", wanted).strip("_")
        if not name[:1].isalpha():
            name = f"x{name}"
        stem = name
        if name in self.language.reserved:
            name += "_"
        count = 1
        while name in self.taken:
            count += 1
            name = f"{stem}_{count}"
        self.taken.add(name)
        return Symbol(name)

    def declare(self, key: Hashable, name: str, kind: Kind, shape: Shape = ()) -> Slot:
        self.slots[key] = Slot(self.fresh(name), kind, shape)
        return self.slots[key]

    def named(self, name: str, value: Expr, shape: Shape = ()) -> Expr:
        """The name of this value, unless it is a name already, or varies within a loop."""
        if value.is_Atom or not self._gives_names:
            return value
        if not value.free_symbols.isdisjoint(self.running.values()):
            return value
        key = value.xreplace({value.index: _ANY_INDEX}) if isinstance(value, Loop) else value
        if key not in self.parts:
            self.parts[key] = Assignment(Slot(self.fresh(name), Kind.REAL, shape), value)
        return self.parts[key].slot.symbol

    def stand_in(self, name: str, value: Expr) -> Symbol:
        """A symbol by which a formula can hold a value that is already part of the program."""
        value = self.named(name, value)
        if value not in self._stand_ins:
            self._stand_ins[value] = Dummy(name, real=True)
            self.slots[self._stand_ins[value]] = Slot(value)
        return self._stand_ins[value]

    @contextmanager
    def only_unless(self, test: Basic, symbols: list[Symbol]) -> Iterator[None]:
        """For a branch that may have no value where the test holds.

        PyTensor works out both branches, and 0 times NaN would reach the gradient. So the branch
        gets copies of its arguments, which pass no gradient back where it is not taken.
        """
        own = {x: self.slots[x] for x in symbols if x in self.slots}
        for x, slot in own.items():
            if self.language.key == "pymc" and slot.kind is Kind.REAL and not slot.shape:
                copy = self.named(f"{x.name}_away", Choice(test, S.One, slot.symbol))
                self.slots[x] = Slot(copy)
        try:
            yield
        finally:
            self.slots.update(own)

    @contextmanager
    def in_full(self) -> Iterator[None]:
        self._gives_names = False
        try:
            yield
        finally:
            self._gives_names = True

    @contextmanager
    def looping(self, index: Index) -> Iterator[Symbol]:
        if index not in self._indices:
            self._indices[index] = self.fresh(index.stem)
        outer = self.running
        # The same index may run again within itself, as in Σⱼ (yⱼ - Σⱼ yⱼ/J)².
        own = self.fresh(index.stem) if index in outer else self._indices[index]
        self.running = {**outer, index: own}
        try:
            yield own
        finally:
            self.running = outer
