"""The one result type.

What only one method needs is imported there, so that a command starts soon.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import mpmath
import sympy as sp
from sympy import Basic, Expr, Symbol
from sympy.logic.boolalg import Boolean

from symprior.checking.definitions import Definition, check_definitions
from symprior.checking.numbers import check_numbers
from symprior.checking.report import Finding, Report
from symprior.checking.steps import FULL, QUICK, Checker, Effort
from symprior.core import limits
from symprior.core.domain import Domain
from symprior.core.errors import NotationError, guarded_methods
from symprior.core.nodes import Statement, free
from symprior.core.pickling import Picklable
from symprior.core.steps import Phrase, Step, Work
from symprior.core.typed_form import typed
from symprior.printing import pages
from symprior.printing.exported import exported
from symprior.printing.formula import Formula
from symprior.printing.styles import Latex
from symprior.results.distribution import Distribution
from symprior.results.presentation import Line, Presentation
from symprior.results.quantities import Quantities
from symprior.syntax.tokens import plain_name

if TYPE_CHECKING:
    from symprior.evaluation.floats.lambdified import Function
    from symprior.exporting.program import Density
    from symprior.results.claims import Comparison
    from symprior.results.plots import Picture

_LONGEST_SUBJECT = 300  # characters of a step, in a report


@guarded_methods
@dataclass(eq=False, repr=False)
class Derivation(Picklable):
    """A result, with the steps that lead to it. Every verb returns one.

    It prints as text, and Jupyter shows it as Markdown.

    Attributes
    ----------
    report : Report or None
        What the latest check found.
    counterexample : dict or None
        For a false identity, a point at which it fails.

    Examples
    --------
    >>> from symprior import fisher
    >>> print(fisher("y ~ Poisson(r)").text(brief=True))
    I(r) = 1/r
    """

    title: Phrase
    work: Work
    value: Basic  # the result, in the engine's own nodes
    headline: Statement  # the result as a statement, such as I(p) = 1/(p(1 - p))
    variables: tuple[Symbol, ...] = ()
    law: Distribution | None = None
    extras: dict[str, Any] = field(default_factory=dict)
    picture: Picture | None = None
    counterexample: dict[str, Any] | None = None
    # What the result means, written from the input. Each verb adds its own.
    definitions: list[Callable[[Derivation], list[Definition]]] = field(default_factory=list)
    report: Report | None = None
    # Quantities that are found from the law when they are first read. None means there is none.
    deferred: dict[str, Callable[[Distribution], Any]] = field(default_factory=dict)
    digits: int | None = None  # that its numbers have, if they rest on a numerical solution

    def __post_init__(self) -> None:
        # A later verb that starts from this result writes as this one does.
        if self.law and self.law.model.conventions != self.work.conventions:
            model = replace(self.law.model, conventions=self.work.conventions)
            self.law = replace(self.law, model=model)

    # The result.

    @property
    def result(self) -> Basic:
        """The result in plain SymPy, with no assumptions on its symbols.

        Without a closed form it holds an ``Integral`` or a ``Sum``.

        Examples
        --------
        >>> from symprior import fisher
        >>> fisher("y ~ Poisson(r)").result.subs("r", 4)
        1/4
        """
        return exported(self.value)

    @property
    def conditions(self) -> Boolean:
        """What the result needs beyond the stated ranges, as one SymPy condition.

        Examples
        --------
        >>> from symprior import expect
        >>> expect("1/x", "x ~ Gamma(a, 1)").conditions
        a > 1
        """
        return exported(self.work.conditions)

    @cached_property
    def _quantities(self) -> Quantities:
        deferred = {name: partial(find, self.distribution) for name, find in self.deferred.items()}
        return Quantities(self.extras, deferred)

    @property
    def quantities(self) -> Mapping[str, Any]:
        """Further results by name.

        Examples
        --------
        >>> from symprior import posterior
        >>> posterior("y ~ Binomial(3, p)", "p ~ Beta(1, 1)", data=[2]).quantities["mean"]
        3/5
        """
        return self._quantities

    @property
    def distribution(self) -> Distribution:
        """The result as a `Distribution`.

        Raises
        ------
        NotationError
            If the result is not a density.

        Examples
        --------
        >>> from symprior import jeffreys
        >>> jeffreys("y ~ Bernoulli(p)").distribution
        Beta(a=1/2, b=1/2)
        """
        if self.law is None:
            raise NotationError("This result is not a density, so it has no distribution.")
        return self.law

    @property
    def steps(self) -> list[Line]:
        """The lines, each with `left`, `relation`, `expression`, `reason` and `conditions`.

        Examples
        --------
        >>> from symprior import fisher
        >>> fisher("y ~ Poisson(r)").steps[-1].expression
        1/r
        """
        return [self._shown.line(step) for step in self.work.lines if isinstance(step, Step)]

    # Its check.

    @property
    def verdict(self) -> str | None:
        """That of the latest report, or None if there has been no check."""
        return None if self.report is None else self.report.verdict

    def check(self, *, timeout: float | None = 10 * limits.SECONDS) -> Report:
        """Verify the result against its definition, every step, and the lambdified function.

        This takes more points and more digits than the check that each verb makes.

        Parameters
        ----------
        timeout : float or None, optional
            The seconds allowed, or None for no limit.

        Returns
        -------
        Report
            It also becomes the derivation's `report`.

        Examples
        --------
        >>> from symprior import fisher
        >>> fisher("y ~ Poisson(r)").check().passed
        True
        """
        self.report = limits.within(timeout, self._full_report)
        return self.report

    def _full_report(self) -> Report:
        from symprior.checking.lambdified import check_function

        findings = self.findings(FULL)
        work = self.work
        of_function = check_function(self.lambdify(), self.value, work.domain, work.conditions)
        return Report((*findings, replace(of_function, subject="the lambdified function")))

    def defined_by(self, define: Callable[..., list[Definition]], *inputs: Any) -> Derivation:
        """For verbs: `define(*inputs, derivation)` will say what the result means."""
        self.definitions.append(partial(define, *inputs))
        return self

    def findings(self, effort: Effort) -> list[Finding]:
        """For verbs: the check of the steps, the definitions and the result's own integrals."""
        parts = [*self.work.earlier, self]
        definitions = [d for part in parts for define in part.definitions for d in define(part)]
        steps = self._steps_to_check()
        if effort == QUICK:
            steps = [step for step in steps if not any(d.covers(step) for d in definitions)]
        findings = []
        for finding in Checker(steps, effort).findings():
            if effort == FULL or not finding.passed:
                words = str(self._shown.line(finding.subject))
                finding = replace(finding, subject=words[:_LONGEST_SUBJECT])
            findings.append(finding)
        findings += [f for part in parts for proof in part.work.proofs for f in proof.findings()]
        return [*findings, *check_definitions(definitions), *self._findings_on_numbers()]

    def _steps_to_check(self) -> list[Step]:
        return self.work.steps

    def _findings_on_numbers(self) -> list[Finding]:
        results = [v for v in (self.value, *self.extras.values()) if isinstance(v, Basic)]
        findings = check_numbers(results, self.work.domain, self.work.conditions)
        # A proof has shown that the integral exists. Where it gets no value, none is wrong.
        return [finding for finding in findings if finding.is_conclusive or not self.work.proofs]

    def compare(self, claim: Any, *, timeout: float | None = limits.SECONDS) -> Comparison:
        """Hold a claim against the result.

        Parameters
        ----------
        claim : str, number or SymPy object
            A formula, a matrix, a family, a condition or a number.
        timeout : float or None, optional
            The seconds allowed, or None for no limit.

        Returns
        -------
        Comparison
            True if the claim is equal to the result or, for a density, proportional to it.

        Examples
        --------
        >>> from symprior import fisher
        >>> fisher("y ~ Bernoulli(p)").compare("1/p + 1/(1 - p)").verdict
        'equal'
        """
        from symprior.results.claims import compare

        work = self.work
        model = self.law.model if self.law else None
        arguments = (self.value, claim, work.domain, work.conventions, work.conditions, model)
        return limits.within(timeout, lambda: compare(*arguments))

    # Its numbers.

    def lambdify(self, *, log: bool = False, digits: int | None = None) -> Function:
        """The result as a function: of its own variables, then its other symbols as declared.

        Parameters
        ----------
        log : bool, optional
            Whether it gives the logarithm, which neither overflows nor underflows.
        digits : int, optional
            With this, it works in mpmath to so many digits. Otherwise it takes NumPy arrays.

        Returns
        -------
        callable

        Examples
        --------
        >>> from symprior import fisher
        >>> fisher("y ~ Poisson(r)").lambdify()([2, 4]).tolist()
        [0.5, 0.25]
        """
        from symprior.evaluation.floats.lambdified import Function

        require_digits(digits)
        return Function(
            self.value,
            self.work.domain,
            self.variables,
            density=self.law is not None,
            conditions=self.work.conditions,
            log=log,
            digits=digits,
        )

    def code(self, language: str, name: str = "density") -> str:
        """The log-density as one function for another program, which needs no symprior.

        Parameters
        ----------
        language : str
            "stan", "r", "python" or "pymc".
        name : str, optional
            The function is ``<name>_lpdf`` or ``<name>_lpmf`` in Stan, and ``log_<name>``
            elsewhere. Its arguments are those of `lambdify`.

        Raises
        ------
        NotationError
            If the result is not a density.
        UndecidedError
            If the language lacks a function that the density needs.

        Examples
        --------
        >>> from symprior import jeffreys
        >>> jeffreys("y ~ Poisson(r)").code("stan").splitlines()[-3].strip()
        'return -log(r) / 2;'
        """
        from symprior.exporting.source import source_for

        if self.law is None:
            raise NotationError("Only a density is exported as code, and this result is not one.")
        return limits.within(limits.SECONDS, lambda: source_for(self._exported(), language, name))

    def _exported(self) -> Density:
        from symprior.results.for_export import plain_density

        return plain_density(self.value, self.lambdify(), self._shown)

    def evaluate(self, /, **values: Any) -> Any:
        """The result at some values.

        Parameters
        ----------
        **values
            A number or an array for each symbol. A sample's raw values may stand for its
            statistics.

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> from symprior import fisher
        >>> fisher("y ~ Bernoulli(p)").evaluate(p=0.5)
        4.0
        """
        from symprior.data.meaning.result_at_values import evaluated

        variables = self.variables if self.law else ()
        return evaluated(self.value, self.work.domain, variables, self.work.conditions, values)

    def number(self, digits: int = 6, quantity: str | None = None) -> str:
        """The result as a decimal, to stand in a sentence.

        Parameters
        ----------
        digits : int, optional
            How many significant digits.
        quantity : str, optional
            One of `quantities`, in place of the result.

        Raises
        ------
        NotationError
            If it is no single number, or was found to fewer digits.

        Examples
        --------
        >>> from symprior import expect
        >>> expect("p", "p ~ Beta(1, 2)").number(3)
        '0.333'
        """
        from symprior.evaluation.floats.lambdified import Function

        value = self._quantity(quantity)
        if not isinstance(value, Expr) or isinstance(value, sp.MatrixBase) or free(value):
            raise NotationError("This result is not a single number.")
        known = mpmath.libmp.prec_to_dps(value._prec) if value.is_Float else self.digits
        if known is not None and digits > known:
            raise NotationError(f"This number was found to {known} digits, so ask for no more.")
        number = Function(value, Domain(), digits=digits + 2)()
        text = str(mpmath.nstr(number, digits, strip_zeros=False)).rstrip(".")
        if self.report is not None and not self.report.passed:
            text += " (not confirmed)"
        return text

    def _quantity(self, name: str | None) -> Basic:
        """The result, or the quantity of this name."""
        if name is None:
            return self.value
        quantities = self._quantities
        if name in quantities and isinstance(quantities.unexported(name), Expr):
            return quantities.unexported(name)
        known = [key for key in quantities if isinstance(quantities.unexported(key), Expr)]
        raise NotationError(
            f"There is no quantity {name!r}. This derivation has: {', '.join(known) or 'none'}."
        )

    def plot(self, ax: Any = None, **keywords: Any) -> Any:
        """Draw a density, with its prior and likelihood if it is a posterior.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.
        **keywords
            Values for symbols, or matplotlib's own.

        Returns
        -------
        matplotlib.axes.Axes

        Examples
        --------
        >>> from matplotlib.figure import Figure
        >>> from symprior import jeffreys
        >>> jeffreys("y ~ Bernoulli(p)").plot(Figure().subplots()).get_xlabel()
        '$p$'
        """
        from symprior.results.plots import Curve, Picture

        picture = self.picture or Picture((Curve(self.distribution),))
        return picture.draw(ax, keywords)

    # Its pages.

    @property
    def _shown(self) -> Presentation:
        return Presentation(
            self.title, self.work, self.headline, self.variables, self.law, self.report
        )

    @property
    def heading(self) -> str:
        """The title, as text."""
        return self._shown.sentence(self.title)

    @property
    def conclusion(self) -> str:
        """The closing sentences as text, with the verdict of the check."""
        return self._shown.conclusion

    def formula(
        self,
        *,
        latex: bool = True,
        symbols: Mapping[str, str] | None = None,
        quantity: str | None = None,
    ) -> str:
        r"""The result alone, with no left side and no environment, to stand in a sentence.

        Parameters
        ----------
        latex : bool, optional
            Whether it is LaTeX or text.
        symbols : mapping, optional
            How some symbols print, as in ``{"theta": r"\vartheta"}``.
        quantity : str, optional
            One of `quantities`, in place of the result.

        Examples
        --------
        >>> from symprior import fisher
        >>> print(fisher("y ~ Poisson(lambda)").formula())
        1/\lambda
        """
        value = self.headline.right if quantity is None else self._quantity(quantity)
        return self._shown.in_a_sentence(value, latex, _plain_names(symbols))

    def text(
        self,
        brief: bool = False,
        *,
        symbols: Mapping[str, str] | None = None,
        width: int | str | None = None,
    ) -> str:
        """The derivation as Unicode text.

        Parameters
        ----------
        brief : bool, optional
            Whether to give the result alone.
        symbols : mapping, optional
            How some symbols and densities print, as for `latex`.
        width : int, optional
            In columns. The default is 100.

        Examples
        --------
        >>> from symprior import fisher
        >>> fisher("y ~ Poisson(lambda)").text(brief=True)
        'I(λ) = 1/λ'
        """
        text = pages.text(self._shown.page(brief), _plain_names(symbols), width)
        if brief and "\n" not in text:
            return text.strip()
        return text

    def latex(
        self,
        brief: bool = False,
        *,
        standalone: bool = False,
        symbols: Mapping[str, str] | None = None,
        label: str | None = None,
        width: float | str | None = None,
    ) -> str:
        r"""The derivation as LaTeX, which needs only amsmath and amssymb.

        Parameters
        ----------
        brief : bool, optional
            Whether to give the result alone.
        standalone : bool, optional
            Whether to give a whole document.
        symbols : mapping, optional
            How some symbols and densities print, as in ``{"theta": r"\vartheta", "g": r"\pi"}``.
        label : str, optional
            Numbers the last equation, under this label.
        width : float or str, optional
            Of a line of 10 pt type: in points, or a length such as ``"8cm"``. The default is 340.

        Examples
        --------
        >>> from symprior import fisher
        >>> r"\frac{1}{r}" in fisher("y ~ Poisson(r)").latex(brief=True)
        True
        """
        if label is not None and not re.fullmatch(r"[A-Za-z0-9:._-]+", label):
            raise NotationError("A label may hold only letters, digits and the signs : . _ -")
        body = pages.latex(self._shown.page(brief), _plain_names(symbols), label, width)
        return pages.standalone(body) if standalone else body

    def markdown(
        self,
        brief: bool = False,
        *,
        fences: bool = False,
        symbols: Mapping[str, str] | None = None,
        width: float | str | None = None,
    ) -> str:
        """The derivation as Markdown.

        Parameters
        ----------
        brief, symbols, width
            As for `latex`.
        fences : bool, optional
            Whether to use the math fences that GitHub needs, in place of ``$$``.

        Examples
        --------
        >>> from symprior import fisher
        >>> fisher("y ~ Poisson(r)").markdown(brief=True, fences=True).splitlines()[0]
        '```math'
        """
        return pages.markdown(self._shown.page(brief), _plain_names(symbols), fences, width)

    def rst(
        self,
        brief: bool = False,
        *,
        symbols: Mapping[str, str] | None = None,
        width: float | str | None = None,
    ) -> str:
        """The derivation as reStructuredText.

        Parameters
        ----------
        brief, symbols, width
            As for `latex`.

        Examples
        --------
        >>> from symprior import fisher
        >>> fisher("y ~ Poisson(r)").rst(brief=True).splitlines()[0]
        '.. math::'
        """
        return pages.restructured(self._shown.page(brief), _plain_names(symbols), width)

    def json(self, brief: bool = False) -> str:
        """The derivation as JSON, with each formula as users would type it.

        Parameters
        ----------
        brief : bool, optional
            Whether to leave out the steps.

        Examples
        --------
        >>> import json
        >>> from symprior import fisher
        >>> json.loads(fisher("y ~ Poisson(r)").json())["result"]
        '1/r'
        """

        import json

        from symprior.results import plain_data

        in_latex = Formula(Latex(), self.work.domain, self.work.conventions, self.variables)
        record: dict[str, Any] = {
            "title": self.heading,
            "result": plain_data.of_value(self.result),
            "latex": in_latex(self.value),
            "conditions": typed(self.conditions),
            "check": self.verdict,
            "note": self._shown.verdict_in_words,
            "quantities": {name: plain_data.of_value(v) for name, v in self.quantities.items()},
        }
        if self.law:
            record["distribution"] = plain_data.of_distribution(self.law)
        if self.counterexample is not None:
            record["counterexample"] = {name: typed(v) for name, v in self.counterexample.items()}
        if not brief:
            record["steps"] = [plain_data.of_line(line) for line in self.steps]
        return json.dumps(record, indent=2, ensure_ascii=False)

    def __str__(self) -> str:
        return self.text()

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        return self.markdown()


def require_digits(digits: Any) -> None:
    if digits is not None and not (isinstance(digits, int) and digits > 0):
        raise NotationError(f"digits must be a positive whole number, not {digits!r}.")


def _plain_names(symbols: Mapping[str, str] | None) -> dict[str, str]:
    for name, shown in (symbols or {}).items():
        if not isinstance(shown, str) or not shown.strip():
            raise NotationError(f"Say how {name} prints, as in {name}=\\theta, and not {shown!r}.")
    return {plain_name(name): shown.strip() for name, shown in (symbols or {}).items()}
