"""DOLFINx's elasticity and Stokes problems, solved by option, against MUMPS."""
import sys

try:
    import dolfinx
except ImportError:
    sys.exit(77)

import numpy as np
import ufl
from basix.ufl import element, mixed_element
from dolfinx import fem, mesh
from dolfinx.fem.petsc import LinearProblem
from mpi4py import MPI

domain = mesh.create_unit_cube(MPI.COMM_WORLD, 6, 5, 4)
wall = mesh.locate_entities_boundary(domain, 2, lambda x: np.isclose(x[0], 0) | np.isclose(x[1], 0))
load = ufl.as_vector([0, ufl.SpatialCoordinate(domain)[0], -1])


def compare(form, rhs, condition, choices):
    solutions = []
    for number, options in enumerate([{"pc_type": "lu", "pc_factor_mat_solver_type": "mumps"}, *choices]):
        problem = LinearProblem(form, rhs, bcs=[condition], petsc_options_prefix=f"p{number}_",
                                petsc_options={"ksp_type": "preonly", "ksp_error_if_not_converged": True, **options})
        solutions.append(problem.solve().x.petsc_vec.copy())
        solver = problem.solver
        if solver.getType() != "trigoncg":
            assert solver.getPC().getFactorSolverType() == options["pc_factor_mat_solver_type"]
        assert (solutions[-1] - solutions[0]).norm() < 1e-9 * solutions[0].norm(), options


direct = [{"pc_type": kind, "pc_factor_mat_solver_type": "trigon"} for kind in ["cholesky", "lu"]]
quadratic = element("Lagrange", domain.basix_cell(), 2, shape=(3,))

space = fem.functionspace(domain, quadratic)
u, v = ufl.TrialFunction(space), ufl.TestFunction(space)
compare((2 * ufl.inner(ufl.sym(ufl.grad(u)), ufl.grad(v)) + ufl.inner(ufl.div(u), ufl.div(v))) * ufl.dx,
        ufl.inner(load, v) * ufl.dx, fem.dirichletbc(fem.Function(space), fem.locate_dofs_topological(space, 2, wall)),
        [*direct, {"ksp_type": "trigoncg", "ksp_rtol": 1e-12}])

space = fem.functionspace(domain, mixed_element([quadratic, element("Lagrange", domain.basix_cell(), 1)]))
(u, p), (v, q) = ufl.TrialFunctions(space), ufl.TestFunctions(space)
velocities, _ = space.sub(0).collapse()
held = fem.locate_dofs_topological((space.sub(0), velocities), 2, wall)
compare((ufl.inner(ufl.grad(u), ufl.grad(v)) - ufl.inner(p, ufl.div(v)) - ufl.inner(ufl.div(u), q)) * ufl.dx,
        ufl.inner(load, v) * ufl.dx, fem.dirichletbc(fem.Function(velocities), held, space.sub(0)), direct)
