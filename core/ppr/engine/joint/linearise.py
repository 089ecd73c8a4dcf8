"""The quadratic that stands in for the loss near the present parameters, with the Gauss-Newton Hessian."""

from typing import NamedTuple

import numpy as np

from ppr.arrays import Bools, Floats, Ints
from ppr.engine.joint.inputs import Axes
from ppr.engine.joint.layout import Layout, make_layout, vectors
from ppr.engine.joint.penalties import slope_energy, slope_weights
from ppr.engine.joint.problem import Problem
from ppr.engine.joint.splines import Curves, evaluate, polynomials
from ppr.engine.joint.sweep import Sweep
from ppr.engine.joint.terms import Terms
from ppr.jit import kernel
from ppr.task import Task

EXACT = 200  # with more direction parameters than this, a step in a subspace gains more for its time
WIDE = 30  # a term with fewer axes than this keeps them all
HESSIAN_ROWS = 400  # at least; the gradient is exact, so a rough Hessian costs steps and not accuracy
HESSIAN_ROWS_EACH = 8  # for each parameter; the penalty weights and the Wald statistics are read from it too
ROUGH_ROWS_EACH = 4  # with fewer, most steps would have to be shortened
HESSIAN_SHARE = 25  # one in so many of many rows: a pass over them is so dear that a better Hessian pays
AMPLE_EACH = 60  # rows for each parameter, from which one step leaves about 2% of what there was to gain
HESSIAN_FREE = 5_000_000  # products, which take no longer than the rest of a step
FACTORS_EACH = 2  # of a row's curvature among several classes; most rows are in doubt between only two or three
LEAST_FACTORS = 2  # for each parameter, however many classes make them dear; the penalties hold the rest
HESSIAN_WORK = 2 * 10**9  # products, which take some 30 ms
ODD = 3  # a row so much odder than usual may have much leverage, however many the rows
PER_PIECE = 12  # rows that the Hessian takes from each piece of each curve, however sparse the piece is
GRAM_WORK = 3 * 10**9  # products between two looks at Stop, which take some 40 ms


class Jacobian(NamedTuple):
    rows: Ints  # the first `few`, and then unusual ones
    few: int
    odd: Bools  # those that are ODD times as likely to be chosen as an ordinary row; all, if all rows are used
    roots: Floats  # the square roots of their weights, under which they stand in for all rows
    functions: Floats  # as in Layout, by rows, times `roots`


class Linear(NamedTuple):
    terms: Terms  # those of the sweep, under the newest penalty weights
    swept: Sweep
    axes: tuple[Axes, ...]  # those in which each direction may move in this step
    layout: Layout
    matrix: Floats  # all those axes by inputs
    cost: Floats
    coordinates: Floats  # of the directions on them
    jacobian: Jacobian
    hessian: Floats
    gradient: Floats
    steps: Floats  # as from `slope_weights`
    energy: Floats  # each term's mean squared slope


def linearise(
    problem: Problem, swept: Sweep, momentum: Floats | None = None, exact: bool = False, rough: bool = False
) -> Linear:
    """With `exact`, every direction keeps all its axes. A `rough` Hessian is from fewer rows.

    `momentum` is the directions' last step.
    """
    terms, loss = swept.terms, problem.loss
    steps = slope_weights(terms, swept.tally.mass / swept.rows)
    energy = slope_energy(terms.splines, steps)
    axes = terms.axes if exact else _narrow(swept, energy, momentum)
    layout = make_layout(terms.splines.shape[1], tuple(len(own.cost) for own in axes), loss.q)
    matrix = np.concatenate([own.matrix for own in axes])
    dual = np.concatenate([own.dual for own in axes])
    by_axes = np.vecdot(matrix, swept.gradient.directions[layout.axis_terms])
    jacobian = _jacobian(problem, swept, layout, matrix, _hessian_rows(problem, layout.size, swept.rows, rough))
    return Linear(
        terms=terms,
        swept=swept,
        axes=axes,
        layout=layout,
        matrix=matrix,
        cost=np.concatenate([own.cost for own in axes]),
        coordinates=np.vecdot(dual, terms.directions[layout.axis_terms]),
        jacobian=jacobian,
        hessian=_hessian(problem, swept, layout, jacobian),
        gradient=layout.pack(swept.gradient.intercept, swept.gradient.splines, by_axes, swept.gradient.coefficients),
        steps=steps,
        energy=energy,
    )


def by_parameter(functions: Floats, columns: Ints, layout: Layout, terms: Terms, mixes: Floats) -> Floats:
    """Parameters by these columns of a Jacobian: each one's derivative along that column's mix of the sums."""
    full = np.empty((layout.size, len(columns)), np.float32)
    along = (vectors(terms.coefficients) @ mixes.T).astype(np.float32)
    _multiply_out(functions, columns.astype(np.uint32), along, layout, full)
    return full


def _narrow(swept: Sweep, energy: Floats, momentum: Floats | None) -> tuple[Axes, ...]:
    """For wide terms, the span of their directions, their gradients and their last step."""
    terms, weights = swept.terms, swept.terms.weights
    if sum(len(axes.cost) for axes in terms.axes) <= EXACT:
        return terms.axes
    narrowed: dict[int, Axes] = {}
    for axes in terms.axes:
        if id(axes) in narrowed or len(axes.cost) < max(WIDE, 3 * len(terms.ids)):
            continue
        sharing = [m for m, own in enumerate(terms.axes) if own is axes]
        coordinates = terms.directions[sharing] @ axes.dual.T
        ridge = (energy * weights.ridge)[sharing, None] * axes.cost
        curvature = (swept.tally.steepness + energy * weights.blur)[sharing, None] + ridge
        downhill = (swept.gradient.directions[sharing] @ axes.matrix.T - ridge * coordinates) / curvature
        last = coordinates[:0] if momentum is None else momentum[sharing] @ axes.dual.T
        span = np.linalg.qr(np.concatenate((coordinates, downhill, last)).T)[0].T
        cost, turn = np.linalg.eigh((span * axes.cost) @ span.T)
        span = turn.T @ span
        narrowed[id(axes)] = Axes(axes.held, span @ axes.matrix, span @ axes.dual, np.abs(cost))
    return tuple(narrowed.get(id(axes), axes) for axes in terms.axes)


def _jacobian(problem: Problem, swept: Sweep, layout: Layout, matrix: Floats, few: int) -> Jacobian:
    terms = swept.terms
    if few < swept.rows:
        # The rows are in random order, so taking row i if i < reach takes it with the chance reach / rows.
        reach = few * problem.oddness[: swept.rows]
        if swept.bends is not None:
            reach *= np.maximum(swept.bends / swept.bends.mean(), 1)
        _reach_sparse_pieces(swept.pieces, PER_PIECE * swept.rows / (swept.tally.mass + 1e-300), reach)
        rows = np.flatnonzero(np.arange(swept.rows) < reach)
        odd = reach[rows] > ODD * few
        u = problem.inputs.u.take(rows, axis=1)
        weights = problem.w[rows] * np.maximum(swept.rows / reach[rows], 1)
    else:
        rows, odd = np.arange(few), np.ones(few, bool)
        u, weights = problem.inputs.u[:, :few], problem.w[:few]
    if swept.bends is not None and problem.loss.q == 1:
        weights = weights * swept.bends[rows]
    roots = np.sqrt(weights).astype(np.float32)
    z = terms.directions.astype(np.float32) @ u
    curves = evaluate(z, terms.bases.knots, polynomials(terms.bases.table, terms.splines))
    functions = np.zeros((layout.curve_row[-1], len(rows)), np.float32)
    np.matmul(matrix.astype(np.float32), u, out=functions[layout.direction_row[0] : layout.direction_row[-1]])
    _fill_jacobian(curves, terms.bases.table, roots, layout, functions)
    return Jacobian(rows=rows, few=few, odd=odd, roots=roots, functions=functions)


def _hessian_rows(problem: Problem, parameters: int, rows: int, rough: bool) -> int:
    rough = rough or (problem.loss.q > 1 and not problem.loss.standardised)  # each row gives several factors
    usual = max(HESSIAN_ROWS, (ROUGH_ROWS_EACH if rough else HESSIAN_ROWS_EACH) * parameters)
    wanted = max(min(rows // HESSIAN_SHARE, AMPLE_EACH * parameters), usual * problem.loss.rarity)
    affordable = min(max(wanted, HESSIAN_FREE // parameters**2), HESSIAN_WORK // parameters**2)
    few = max(usual, affordable)
    return rows if rows < 1.5 * few else few  # choosing rows has its own cost


def _hessian(problem: Problem, swept: Sweep, layout: Layout, jacobian: Jacobian) -> Floats:
    loss, terms = problem.loss, swept.terms
    if loss.q == 1:
        return _gram(jacobian.functions, problem.task).astype(float)
    if loss.standardised:  # every row weighs the sums alike, so they need not be multiplied out
        every = vectors(terms.coefficients)
        hessian = np.empty((layout.size, layout.size))
        _expand(_gram(jacobian.functions, problem.task), every @ every.T, layout, hessian)
        return hessian
    curvatures = loss.compare(jacobian.rows, swept.sums[jacobian.rows]).curvatures
    assert curvatures is not None
    affordable = max(LEAST_FACTORS * layout.size, HESSIAN_WORK // layout.size**2)
    used, mixes = loss.factors(curvatures, jacobian.roots**2, most=min(FACTORS_EACH * jacobian.few, affordable))
    return _gram(by_parameter(jacobian.functions, used, layout, terms, mixes), problem.task).astype(float)


def _gram(functions: Floats, task: Task) -> Floats:
    step = max(256, GRAM_WORK // len(functions) ** 2)
    gram = functions[:, :step] @ functions[:, :step].T
    for start in range(step, functions.shape[1], step):
        task.check()
        gram += functions[:, start : start + step] @ functions[:, start : start + step].T
    return gram


@kernel
def _reach_sparse_pieces(pieces: Ints, wanted: Floats, reach: Floats) -> None:
    for m in range(len(pieces)):
        for i in range(len(reach)):
            reach[i] = max(reach[i], wanted[m, pieces[m, i]])


@kernel
def _fill_jacobian(curves: Curves, tables: Floats, roots: Floats, layout: Layout, out: Floats) -> None:
    """The rows of `out` for the directions come holding the inputs on each axis."""
    size = tables.shape[3]
    for i in range(len(roots)):
        out[0, i] = roots[i]
    for m in range(len(tables)):
        table, splines = tables[m], out[layout.spline_row[m] :]
        piece, distance, slopes = curves.piece[m], curves.distance[m], curves.slopes[m]
        for i in range(len(roots)):
            k, a = piece[i], distance[i]
            first = min(max(int(k) - 1, 0), size - 4)
            for step in range(4):
                j = np.uintp(first + step)  # unsigned, which spares each look-up the test for a negative index
                value = table[k, 0, j] + a * (table[k, 1, j] + a * (table[k, 2, j] + a * table[k, 3, j]))
                splines[j, i] = roots[i] * value
        for row in range(layout.direction_row[m], layout.direction_row[m + 1]):
            moves = out[row]
            for i in range(len(roots)):
                moves[i] *= roots[i] * slopes[i]
        for row in range(layout.curve_row[m], layout.curve_row[m + 1]):
            for i in range(len(roots)):
                out[row, i] = roots[i] * curves.values[m, i]


@kernel
def _multiply_out(functions: Floats, columns: Ints, along: Floats, layout: Layout, out: Floats) -> None:
    for j in range(len(out)):
        function, vector, row = functions[layout.function[j]], along[layout.vector[j]], out[j]
        for i in range(len(columns)):
            row[i] = function[columns[i]] * vector[i]


@kernel
def _expand(gram: Floats, overlap: Floats, layout: Layout, out: Floats) -> None:
    for i in range(len(out)):
        products, overlaps = gram[layout.function[i]], overlap[layout.vector[i]]
        for j in range(len(out)):
            out[i, j] = products[np.uintp(layout.function[j])] * overlaps[np.uintp(layout.vector[j])]
