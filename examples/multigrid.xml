<ParameterList name="multigrid">
  <Parameter name="Side" type="int" value="100"/>
  <Parameter name="Solver" type="string" value="CG"/>
  <ParameterList name="Belos">
    <Parameter name="Convergence Tolerance" type="double" value="1e-08"/>
    <Parameter name="Maximum Iterations" type="int" value="500"/>
  </ParameterList>
  <ParameterList name="MueLu">
    <Parameter name="verbosity" type="string" value="none"/>
    <Parameter name="max levels" type="int" value="2"/>
    <Parameter name="smoother: type" type="string" value="CHEBYSHEV"/>
    <Parameter name="coarse: type" type="string" value="Trigon_Cholesky"/>
  </ParameterList>
</ParameterList>
