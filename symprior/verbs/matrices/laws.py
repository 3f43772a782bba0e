"""The family of one factor. It is found from the density, whether that was named or typed."""

from symprior.calculus.matrices.knowledge import Knowledge
from symprior.calculus.matrices.moments import Moments
from symprior.calculus.matrices.names import Names
from symprior.core.errors import UndecidedError
from symprior.core.matrix_model import MatrixFactor, MatrixModel
from symprior.results.matrices.links import MatrixLink
from symprior.verbs.matrices.elimination import Setting, eliminate


def setting_for(model: MatrixModel, names: Names) -> Setting:
    return Setting(Knowledge(model.space), names, model.conventions)


def law_of(factor: MatrixFactor, setting: Setting) -> MatrixLink:
    x, *others = factor.variables
    step = None
    if not others and x in setting.knowledge.space.letters:
        step = eliminate(setting.kernel(factor.density), x, setting, is_latent=False)
    if step is None or not isinstance(step.link, MatrixLink):
        raise UndecidedError(
            f"This needs {x} to be a vector or a matrix of a known family, such as a "
            "MultivariateNormal. Of a joint density, take a marginal first."
        )
    return step.link


def moments_of(law: MatrixLink) -> Moments:
    mean, covariance = law.member.moments()
    spread = None if covariance is None else covariance.value
    return Moments(law.letter, mean.value, spread, law.member.is_normal)
