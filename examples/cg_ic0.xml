<ParameterList name="cg_ic0">
  <Parameter name="Side" type="int" value="60"/>
  <Parameter name="Solver" type="string" value="CG"/>
  <ParameterList name="Belos">
    <Parameter name="Convergence Tolerance" type="double" value="1e-08"/>
    <Parameter name="Maximum Iterations" type="int" value="500"/>
  </ParameterList>
  <Parameter name="Preconditioner" type="string" value="Trigon_IC0"/>
  <ParameterList name="Ifpack2">
    <Parameter name="Ordering" type="string" value="auto"/>
  </ParameterList>
</ParameterList>
