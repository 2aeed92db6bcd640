"""A petsc4py script that knows nothing of Trigon. It solves a saddle point given as blocks with the options' solver."""
import sys
import tempfile

try:
    import petsc4py
except ImportError:
    sys.exit(77)

petsc4py.init(sys.argv)
from petsc4py import PETSc

N = 400


def matrix(rows, entries):
    a = PETSc.Mat().createAIJ((rows, N), nnz=(3, 3))
    for i in range(*a.getOwnershipRange()):
        for j, value in entries(i):
            if 0 <= j < N:
                a[i, j] = value
    a.assemble()
    return a


stiffness = matrix(N, lambda i: [(i - 1, -1), (i, 2.5), (i + 1, -1)])
constraints = matrix(N // 4, lambda i: [(4 * i, 1), (4 * i + 2, -2)])
system = PETSc.Mat().createNest([[stiffness, constraints.copy().transpose()], [constraints, None]])
x, b = system.createVecs()
expected = x.duplicate()
expected.setRandom()

ksp = PETSc.KSP().create()
ksp.setOperators(system)
ksp.setFromOptions()
for _ in range(2):
    system.mult(expected, b)
    ksp.solve(b, x)
    assert (x - expected).norm() < 1e-10
    assert ksp.getPC().getFactorMatrix().getInertia() == (N // 4, 0, N)
    stiffness.shift(1)
    system.assemble()

with tempfile.NamedTemporaryFile("r") as file:
    viewer = PETSc.Viewer().createASCII(file.name)
    ksp.view(viewer)
    viewer.destroy()
    if PETSc.COMM_WORLD.rank == 0:
        view = file.read()
        assert "Trigon_Direct (LDL)" in view and "ordering: minimum degree" in view, view
