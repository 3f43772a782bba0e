import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from scipy import stats

from symprior import NotationError, jeffreys, posterior, transform

matplotlib.use("Agg")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def law(text):
    return transform(f"x ~ {text}", "z = x").distribution


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_plots_on_one_axes_do_not_clip_each_other(order):
    members, ax = [(0, 0.1), (20, 3)], None
    for k in order:
        ax = law(f"Normal{members[k]}").plot(ax, label=str(k))
    assert ax.get_xlim()[0] < -0.3 and ax.get_xlim()[1] > 29
    assert ax.get_ylim()[1] > stats.norm(*members[0]).pdf(0)
    assert legend(ax) == list(map(str, order))
    for k, line in zip(order, ax.lines, strict=True):
        grid, heights = line.get_data()
        assert (grid[0], grid[-1]) == pytest.approx(ax.get_xlim(), abs=0.01)
        assert heights == pytest.approx(stats.norm(*members[k]).pdf(grid), rel=1e-7)


def test_what_the_user_drew_or_set_is_kept():
    drawn, fixed = pyplot.subplots(2)[1]
    drawn.plot([-50, 50], [0, 7])
    drawn.set_xlabel("effect")
    fixed.set_xlim(-1, 1)
    for ax in (drawn, fixed):
        law("Normal(0, 1)").plot(ax)
    assert drawn.get_xlim()[1] >= 50 and drawn.get_ylim()[1] >= 7
    assert (drawn.get_xlabel(), fixed.get_xlim()) == ("effect", (-1, 1))


def test_a_narrow_peak_is_no_pole():
    ax = law("Mixture(0.8, Normal(0, 1), 0.2, Normal(100, 0.1))").plot()
    assert ax.get_ylim()[1] > 0.2 * stats.norm(0, 0.1).pdf(0)


@pytest.mark.parametrize("text", ["Gamma(2, 1)", "Poisson(3)"])
def test_keywords_of_matplotlib(text):
    (line,) = law(text).plot(label="mine", c="red", ls="-.", linewidth=3, alpha=0.5).lines
    style = line.get_label(), line.get_color(), line.get_ls(), line.get_lw(), line.get_alpha()
    assert style == ("mine", "red", "-.", 3, 0.5)


def test_a_labelled_posterior_stands_alone():
    derived = posterior("y ~ Binomial(10, p)", "p ~ Beta(2, 2)", data=[3])
    assert legend(derived.plot(label="A")) == ["A"]
    assert legend(derived.plot(color="k")) == ["prior", "likelihood (scaled)", "posterior"]


def test_the_prior_is_dashed_and_the_likelihood_dotted():
    derived = posterior("y ~ Binomial(10, p)", "p ~ Beta(2, 2)", data=[3])
    assert [line.get_linestyle() for line in derived.plot().lines] == ["--", ":", "-"]


def test_a_symbol_wins_over_a_keyword():
    derived = posterior("y ~ Binomial(10, p)", "p ~ Beta(alpha, c)")
    for subject in (derived, derived.distribution):
        line = subject.plot(alpha=2, c=3, y=7, color="green").lines[-1]
        assert line.get_ydata() == pytest.approx(stats.beta(9, 6).pdf(line.get_xdata()))
        assert (line.get_alpha(), line.get_color()) == (None, "green")


def test_contours_follow_the_density():
    joint = transform("x ~ Normal(0, 1); y ~ Normal(0, 1)", "u = x + 5; v = x + 2y")
    ax = joint.plot(label="joint", color="red")
    peer = stats.multivariate_normal([5, 0], [[1, 1], [1, 5]])
    heights = [peer.pdf(path.vertices) for path in ax.collections[0].get_paths()]
    assert all(np.ptp(along) < 0.01 * along.mean() for along in heights)
    enclosed = [1 - along.mean() / peer.pdf([5, 0]) for along in heights]
    assert enclosed == pytest.approx([0.97, 0.9, 0.7, 0.5, 0.3, 0.1], abs=0.01)
    assert (ax.get_xlabel(), ax.get_ylabel(), legend(ax)) == ("$u$", "$v$", ["joint"])


def test_contours_of_an_improper_prior():
    (contours,) = jeffreys("x ~ Normal(mu, sigma)").plot(cmap="viridis").collections
    inside = [v[(v[:, 1] > 0.05)] for v in (path.vertices for path in contours.get_paths())]
    assert len(inside) > 3
    assert all(np.ptp(points[:, 1]) < 1e-6 for points in inside)  # it does not depend on mu


@pytest.mark.parametrize(
    ("keywords", "words"),
    [({"colour": "red"}, "no symbol colour"), ({"linestyle": "wavy"}, "does not take this style")],
)
def test_wrong_keywords(keywords, words):
    with pytest.raises(NotationError, match=words):
        law("Normal(0, 1)").plot(**keywords)
