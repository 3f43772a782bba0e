from symprior.calculus.integrals.methods import Rule, Substituted, together
from symprior.core.nodes import Statement
from symprior.core.symbols import symbol
from symprior.verbs.common.steps.method_words import in_words


def test_each_rule_has_words_of_its_own():
    assert len({in_words(rule) for rule in Rule}) == len(Rule)


def test_a_substitution_comes_before_its_distinct_rules():
    u, x = symbol("u"), symbol("x")
    rules = together([Rule.POWER_RULE, Rule.BY_PARTS, Rule.POWER_RULE])
    assert in_words(Substituted(u, x**2, rules)) == (
        Statement.of(u, "=", x**2),
        *("; ", "power rule", "; ", "by parts"),
    )
